import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Route, routes } from "@remit/contracts";
import { afterAll, describe, expect, test } from "vitest";
import { buildClient } from "../../../infra/packaging/client.ts";
import { endedRun, orgWithAgent } from "../../web/test/support/forgetting.ts";
import { CHECKOUT } from "../bootstrap/places.js";
import { type ClientOptions, createClient } from "../src/library.ts";
import { watch, writeFiles } from "./support/command.ts";
import { startServedStack } from "./support/served.ts";

const stack = await startServedStack();
const NEW_RUN = { agent: "fixer", repository: { url: "https://git.example.com/shop.git" }, task: "Fix it." };

describe("in a project that has nothing but the package", async () => {
  const project = mkdtempSync(join(tmpdir(), "remit-integrator-"));
  afterAll(() => rmSync(project, { recursive: true }));
  const installed = join(project, "node_modules/remit");
  mkdirSync(installed, { recursive: true });
  cpSync(join(CHECKOUT, "package.json"), join(installed, "package.json"));
  await buildClient(join(installed, "dist"));
  const example = /```ts\n([^]*?)```/.exec(readFileSync(join(CHECKOUT, "docs/client.md"), "utf8"))![1]!;
  writeFiles(project, { "example.mts": example });

  test("the manual's example starts a run and follows it to its end", async () => {
    const org = await orgWithAgent(stack);
    await org.apply({ kind: "Repository", name: "shop", url: NEW_RUN.repository.url });
    const env = { REMIT_URL: `${stack.url}/`, REMIT_ORG: org.slug, REMIT_TOKEN: org.token };
    const program = watch(spawn(process.execPath, ["example.mts"], { cwd: project, env }));
    await program.printed(/(1 run.created)/);
    const [{ id }] = (await org.call("listRuns", {})).items;
    await org.call("cancelRun", { run_id: id });
    expect(await program.done).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/run.finished\nIt ended: cancelled\n/),
    });
  });

  test("its types check the example, refuse mistakes, and agree with the server's on every route", async () => {
    const mistakes = [
      `void remit.call("nonesuch", {});`,
      `void remit.call("createRun", { agent: "fixer" });`,
      `void remit.call("listRuns", { status: "asleep" });`,
      `void remit.list("getRun", { run_id: "" });`,
      `void (await remit.call("getRun", { run_id: "" })).nonesuch;`,
      `for await (const event of remit.follow("")) if (event.type === "run.finished") void event.payload?.verdict;`,
      `void (new RemitError(null!).code === "nonesuch");`,
    ];
    const compilerOptions = {
      strict: true,
      module: "nodenext",
      target: "es2024",
      noEmit: true,
      allowImportingTsExtensions: true,
      types: [],
    };
    writeFiles(project, {
      "tsconfig.json": JSON.stringify({ compilerOptions: { ...compilerOptions, lib: ["esnext", "dom"] } }),
      "globals.d.ts": "declare const process: { env: Record<string, string | undefined> };",
      "mistakes.mts": [
        `import { type Client, RemitError } from "remit/client"; declare const remit: Client;`,
        ...mistakes,
      ].join("\n"),
      "agreement.mts": `
        import type * as Server from "${join(CHECKOUT, "packages/contracts/src/api/routes.ts")}";
        import type { RouteInput, RouteName, RouteOutput } from "remit/client";
        type Fits<A, B> = [A] extends [B] ? true : false;
        type Agrees<N extends Server.RouteName> = Fits<RouteInput<N>, Server.RouteInput<N>> | Fits<Server.RouteInput<N>, RouteInput<N>>
          | Fits<Server.RouteOutput<N>, RouteOutput<N>>;
        declare const unlike: { [N in RouteName]: Agrees<N> extends true ? never : N }[RouteName];
        export const none: never = unlike;`,
    });
    const { stdout } = await watch(
      spawn(join(CHECKOUT, "node_modules/.bin/tsc"), ["--skipLibCheck", "false"], { cwd: project }),
    ).done;
    const faulted = [...stdout.matchAll(/^(\S+)\((\d+),\d+\): error/gm)].map(([, file, line]) => `${file}:${line}`);
    expect(faulted, stdout).toEqual(mistakes.map((_, at) => `mistakes.mts:${at + 2}`));
  });
});

async function connected(options: Partial<ClientOptions> = {}) {
  const org = await orgWithAgent(stack);
  return { org, remit: createClient({ url: stack.url, org: org.slug, token: org.token, ...options }) };
}

test("a list is read to its end, by cursor or by position, and following can start anywhere", async () => {
  const { org, remit } = await connected();
  const ids = [await endedRun(org), await endedRun(org), await endedRun(org)];
  expect((await Array.fromAsync(remit.list("listRuns", { limit: 2 }))).map(({ id }) => id)).toEqual(ids.toReversed());
  const events = await org.events(ids[0]!);
  expect(await Array.fromAsync(remit.list("listRunEvents", { run_id: ids[0]!, limit: 1 }))).toEqual(events);
  expect(await Array.fromAsync(remit.follow(ids[0]!, { after: 1 }))).toEqual(events.slice(1));
  expect(await Array.fromAsync(remit.follow(ids[0]!, { after: events.length }))).toEqual([]);

  const paged = Object.entries<Route>(routes).filter(
    ([, { output }]) => "next_cursor" in ((output as any).shape ?? {}),
  );
  expect(paged.length).toBeGreaterThan(20);
  expect(paged.filter(([, { input }]) => !("cursor" in input.shape || "after" in input.shape))).toEqual([]);
});

test("a refusal has its code and request id, and a missing token is named", async () => {
  const { org, remit } = await connected();
  const refusal = { name: "RemitError", code: "not_found", status: 404, requestId: expect.stringMatching(/-/) };
  await expect(remit.call("getRun", { run_id: org.teamId })).rejects.toMatchObject(refusal);
  await expect(remit.follow(org.teamId).next()).rejects.toMatchObject(refusal);
  await expect(remit.call("toString" as never, {} as never)).rejects.toThrow("no route called toString");
  expect(() => createClient({ url: stack.url, org: org.slug, token: "" })).toThrow("needs its token");
});

test("a lost reply makes no second run, and a change that has no key is not sent again", async () => {
  const sent: string[] = [];
  const { org, remit } = await connected({
    async fetch(url, init) {
      const response = await fetch(url, init);
      const name = url.split("/").at(-1)!;
      if (sent.push(name) === 2) return new Response(null, { status: 503 });
      return sent.length === 1 || name === "cancel" ? Promise.reject(new TypeError("fetch failed")) : response;
    },
  });
  const { id } = await remit.call("createRun", NEW_RUN);
  expect((await org.call("listRuns", {})).items).toMatchObject([{ id }]);
  await expect(remit.call("cancelRun", { run_id: id }, { idempotencyKey: "ignored" })).rejects.toThrow("fetch failed");
  expect(sent).toEqual(["runs", "runs", "runs", "cancel"]);

  const keyed = () => remit.call("createRun", NEW_RUN, { idempotencyKey: "ticket-7" });
  expect((await keyed()).id).toBe((await keyed()).id);
});
