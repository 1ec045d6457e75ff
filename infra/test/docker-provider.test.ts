import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openProvider } from "@remit/sandbox";
import { providerOptions, readSettings } from "@remit/services";
import { steps } from "@remit/testkit";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { remit } from "../../apps/cli/test/support/command.ts";
import { newInstall } from "../../apps/cli/test/support/install.ts";
import { eventually, problemOf, resources } from "../../apps/web/test/support/stack.ts";
import { allowing, OPEN_LOOPBACK, OUTSIDE, scripted } from "../../apps/worker/test/support/dependencies.ts";
import { startRun } from "../../apps/worker/test/support/runs.ts";
import { startEngine, withDocker } from "./support/docker.ts";

const engine = await startEngine();
const { docker } = engine;
const harnesses = mkdtempSync(join(tmpdir(), "remit-harnesses-"));
afterAll(() => rmSync(harnesses, { recursive: true }));

const writeProgram = (folder: string, name: string, script: string) => {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
};
await engine.importImage(
  "example.com/tools:1",
  (root) => {
    rmSync(join(root, "usr/local"), { recursive: true });
    writeProgram(join(root, "opt/tools/bin"), "compile", 'echo "compiled in $TOOLS_HOME"');
  },
  ["ENV PATH=/opt/tools/bin:/usr/bin", "ENV TOOLS_HOME=/opt/tools", "USER root", 'ENTRYPOINT ["/bin/false"]'],
);
await engine.importImage("example.com/leaky:1", () => {}, ["VOLUME /data"]);

const images = "tools=example.com/tools:1,leaky=example.com/leaky:1";
const provided = await withDocker(engine, {
  ...OPEN_LOOPBACK,
  REMIT_SANDBOX_IMAGES: images,
  REMIT_HARNESS_DIR: harnesses,
});
const { stack } = provided;

async function outcomeOf(agent: object) {
  const { org, id } = await startRun(stack, steps([]), { agent });
  return (await org.finished(id)).outcome;
}

const checkWith = async (changes: Record<string, string>) =>
  (await openProvider(providerOptions(readSettings({ ...stack.env, ...changes }), "check"))).check();

test("the engine holds the agent's container to its limits, and gives it no network and nothing of the host", async () => {
  const { org, id } = await startRun(stack, steps([]), { agent: scripted("echo work > work.txt; sleep 60") });
  await eventually(async () => expect(await provided.read(org, id, "work.txt")).toBe("work\n"));
  const [agent] = await docker.listContainers({ filters: { label: ["remit.role=agent"] } });
  const { Config, HostConfig, Mounts } = await docker.getContainer(agent!.Id).inspect();
  expect(HostConfig).toMatchObject({
    NetworkMode: "none",
    ReadonlyRootfs: true,
    Privileged: false,
    CapDrop: ["ALL"],
    Memory: 4096 * 2 ** 20,
    MemorySwap: 4096 * 2 ** 20,
    PidsLimit: 1040,
    CpuQuota: 400_000,
    LogConfig: { Type: "none" },
  });
  expect(Mounts.map(({ Type, Destination }) => `${Type} ${Destination}`).sort()).toEqual([
    "volume /output",
    "volume /workspace",
  ]);
  expect(JSON.stringify(Config)).not.toContain("rmr_");

  await org.call("cancelRun", { run_id: id });
  await org.finished(id);
  expect(await provided.left()).toEqual([]);
});

test("an agent gets the programs and variables of the image that it names, and not its user or entry point", async () => {
  const script = scripted("compile || true; id -un; node -p 1+1");
  expect(await outcomeOf({ ...script, image: "tools" })).toEqual({
    code: "completed",
    message: "compiled in /opt/tools\nagent\n2",
  });
  expect(await outcomeOf(script)).toEqual({ code: "completed", message: "agent\n2" });
});

test("an image must be on the operator's list when the agent is published, and still be when it runs", async () => {
  const org = await stack.createOrg();
  expect((await org.call("getViewer", {})).images).toEqual(["tools", "leaky"]);
  const refused = await problemOf(org.apply(...resources({ agent: { image: "other" } })));
  expect(refused.detail).toContain("There is no image other. Choose one of: tools, leaky.");

  await provided.worker.stop();
  provided.worker = await stack.start("worker", { REMIT_SANDBOX_IMAGES: "tools=example.com/tools:2" });
  const outcome = await outcomeOf({ ...scripted("true"), image: "tools" });
  await provided.worker.stop();
  provided.worker = await stack.start("worker");
  expect(outcome).toMatchObject({ code: "sandbox_unavailable", message: expect.stringContaining("does not offer") });
});

test("an image that declares a volume is refused, and leaves nothing", async () => {
  const outcome = await outcomeOf({ ...scripted("true"), image: "leaky" });
  expect(outcome).toMatchObject({ code: "sandbox_unavailable", message: expect.stringContaining("declares a volume") });
  expect(await provided.left()).toEqual([]);
});

test("a custom harness's folder is in the image as it stands when the run starts", async () => {
  const agent = { harness: "custom", custom: { folder: "own", command: ["/opt/agent/run"] } };
  for (const word of ["first", "second"]) {
    writeProgram(join(harnesses, "own"), "run", `echo ${word}`);
    expect(await outcomeOf(agent)).toEqual({ code: "completed", message: word });
  }
});

test("much traffic both ways at once, on several connections, arrives whole", async () => {
  const echo = createServer((request, response) => request.pipe(response)).listen(0, OUTSIDE);
  onTestFinished(() => echo.close().closeAllConnections());
  await once(echo, "listening");
  const script = scripted(`node -e 'const body = crypto.randomBytes(12e6);
    const back = () => fetch(process.argv[1], { method: "POST", body }).then((r) => r.bytes()).then((bytes) => body.equals(bytes));
    Promise.all([back(), back(), back()]).then((same) => console.log(same.join()))' http://${OUTSIDE}:${(echo.address() as AddressInfo).port}`);
  const { org, id } = await startRun(stack, steps([]), { agent: script, policy: allowing(OUTSIDE) });
  expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "true,true,true" });
});

test("an agent that floods the line to its worker with nonsense ends only its own run", async () => {
  const flood = scripted("for n in $(seq 200); do head -c 1M /dev/urandom > /proc/1/fd/1; done; sleep 30");
  expect((await outcomeOf(flood))?.code).toBe("harness_failed");
  expect(await outcomeOf(scripted("echo well"))).toEqual({ code: "completed", message: "well" });
  expect(await provided.left()).toEqual([]);
});

test("the demo runs in Docker", async () => {
  const env = { ...(await newInstall()), ...engine.settings };
  const { status, stderr } = await remit(["demo", "--yes"], { env });
  expect(stderr).toContain("Trying a sandbox in Docker");
  expect(status, stderr).toBe(0);
}, 300_000);

test("the check passes here, and elsewhere names the cause", async () => {
  expect(await checkWith({})).toEqual({ ok: true, warnings: [] });
  const causes = {
    "does not answer": { DOCKER_HOST: `unix://${harnesses}/absent.sock` },
    "only through a Unix socket": { DOCKER_HOST: "tcp://docker.example.com:2375" },
    "no runtime named absent": { REMIT_DOCKER_RUNTIME: "absent" },
  };
  for (const [cause, changes] of Object.entries(causes)) {
    expect(await checkWith(changes)).toMatchObject({ ok: false, cause: expect.stringContaining(cause) });
  }
});

test("`remit admin image` builds one in which both harnesses start", async () => {
  const built = await remit(["admin", "image", "--tag", "example.com/sandbox:1", "--json"], { env: engine.settings });
  expect(JSON.parse(built.stdout)).toEqual({ image: "example.com/sandbox:1" });
  const container = await docker.createContainer({
    Image: "example.com/sandbox:1",
    Cmd: [
      "/bin/sh",
      "-ec",
      "cd /opt/remit/harnesses; ./claude --version; ./codex --version; /opt/node/bin/npm --version",
    ],
    Env: ["HOME=/tmp", "PATH=/opt/node/bin:/usr/bin"],
    HostConfig: { NetworkMode: "none", CapDrop: ["ALL"], ReadonlyRootfs: true, Tmpfs: { "/tmp": "" } },
  });
  await container.start();
  expect(await container.wait()).toMatchObject({ StatusCode: 0 });
  expect(String(await container.logs({ stdout: true }))).toMatch(/Claude Code[^]*codex/);
});
