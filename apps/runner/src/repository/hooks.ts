import { join } from "node:path";
import type { Launch, Pins, RepositoryHook } from "@remit/contracts";
import { inheritedEnvironment } from "../harnesses/process.ts";
import { pinsAtStart } from "./pins.ts";

/** What `run-hook.ts` is told. It travels in the harness's arguments, which no command can change. */
export interface HookOrder extends Pick<RepositoryHook, "event" | "command"> {
  pins: Pins[];
  env: Record<string, string>;
}

/** The approved hooks in the form that both harnesses take, or undefined if there is none. */
export function hookSettings({ repository }: Launch): Record<string, object[]> | undefined {
  if (!repository?.hooks.length) return undefined;
  const program = `${process.execPath} --disable-warning=ExperimentalWarning ${join(import.meta.dirname, "run-hook.ts")}`;
  const settings: Record<string, object[]> = {};
  for (const { event, matcher, command, timeout, pins } of repository.hooks) {
    const order: HookOrder = { event, command, pins: pinsAtStart(pins), env: inheritedEnvironment() };
    const wrapped = `${program} ${Buffer.from(JSON.stringify(order)).toString("base64url")}`;
    const handler = { type: "command", command: wrapped, ...(timeout && { timeout }) };
    (settings[event] ??= []).push({ ...(matcher && { matcher }), hooks: [handler] });
  }
  return settings;
}
