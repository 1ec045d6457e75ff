import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { folderWith } from "../../apps/cli/test/support/command.ts";

const DIALLING = [
  'export const a = fetch("https://example.com");',
  'export const a = globalThis.fetch("https://example.com");',
  "export const a = { send: fetch };",
  'export const a = new WebSocket("wss://example.com");',
  'export { connect } from "node:net";',
  'export { request } from "node:http";',
  'import http from "node:http"; export const a = http;',
  'import * as net from "net"; export const a = net;',
  'export { get } from "node:https";',
  'export const a = await import("node:tls");',
  'export { Agent } from "undici";',
  'export { request } from "@octokit/request";',
  'export { Client } from "@modelcontextprotocol/client";',
];
const HARMLESS = [
  'export { isIP } from "node:net";',
  'import type { Socket } from "node:net"; export type A = Socket;',
  'export { createServer } from "node:http";',
  "export const a = (fetch: () => void) => fetch();",
];

test("the linter refuses each way of dialling out in a server's code, and none in packages/egress", () => {
  const within = (folder: string, lines: string[]) => lines.map((line, at) => [`${folder}/${at}.ts`, line] as const);
  const refused = ["packages/services/src/new", "apps/gateway/src", "apps/web/src/api"].flatMap((folder) =>
    within(folder, DIALLING),
  );
  const allowed = [...within("packages/egress/src", DIALLING), ...within("apps/worker/src", HARMLESS)];
  const config = readFileSync(join(CHECKOUT, ".oxlintrc.json"));
  const cwd = folderWith({ ".oxlintrc.json": config, ...Object.fromEntries([...refused, ...allowed]) });
  const { stdout } = spawnSync(join(CHECKOUT, "node_modules/.bin/oxlint"), ["--format=json"], {
    cwd,
    encoding: "utf8",
  });
  const faults = JSON.parse(stdout).diagnostics.filter(({ code }: any) => code.includes("no-restricted"));
  expect(new Set(faults.map(({ filename }: any) => filename))).toEqual(new Set(refused.map(([file]) => file)));
});
