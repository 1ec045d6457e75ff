import {
  appendFileSync,
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { folderWith } from "../../apps/cli/test/support/command.ts";
import { descendantsOf, isAlive } from "../../apps/cli/test/support/install.ts";
import { listen } from "../../apps/cli/test/support/listen.ts";
import manifest from "../../package.json" with { type: "json" };
import { readLock } from "../packaging/inventory.ts";
import { requireValidSbom } from "../packaging/sbom.ts";
import { startEngine } from "./support/docker.ts";
import { cloneTo, filesIn, shell, stateOf, succeeded, userOf } from "./support/package.ts";

vi.setConfig({ testTimeout: 600_000, hookTimeout: 1_200_000 });

const engine = await startEngine();
const base = mkdtempSync(join(tmpdir(), "remit-package-"));
afterAll(() => rmSync(base, { recursive: true, force: true }));

const [clone, release, project, prefix] = ["clone", "release", "project", "prefix"].map((name) => join(base, name));
const [TARBALL, SBOM] = [`remit-${manifest.version}.tgz`, `remit-${manifest.version}.cdx.json`];
const FROM_TARBALL = { program: join(prefix, "bin/remit"), folder: join(prefix, "lib/node_modules/remit") };
const FROM_GIT = { program: join(project, "node_modules/.bin/remit"), folder: join(project, "node_modules/remit") };
const FIX = /^\+.*item\.price \* item\.quantity/m;

async function installTarball() {
  await succeeded(shell(base, 'ssh-keygen -q -t ed25519 -N "" -f key && ssh-keygen -q -t ed25519 -N "" -f other'));
  await succeeded(shell(clone, "npm run release -- --key ../key && mv release .."));
  await succeeded(shell(base, 'npm install --global --prefix "$1" "$2"', prefix, join(release, TARBALL)));
}

async function installFromGit() {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  await succeeded(shell(project, 'npm install "git+file://$1"', clone));
}

beforeAll(async () => {
  cloneTo(clone);
  const installs = [installTarball(), installFromGit()];
  await Promise.allSettled(installs);
  await Promise.all(installs);
  rmSync(clone, { recursive: true });
});

test.each([
  ["the tarball", FROM_TARBALL],
  ["a git address", FROM_GIT],
])(
  "installed from %s, it runs the demo and serves, and writes nothing in its own folder",
  async (_, { program, folder }) => {
    const [user, before] = [await userOf(program), stateOf(folder)];
    expect(await user.remit("demo --yes")).toMatch(FIX);

    const { url, child, stop } = await user.up();
    const page = await fetch(`${url}/sign-in`);
    const html = await page.text();
    expect([page.status, html]).toEqual([200, expect.stringContaining("Sign in")]);
    expect(page.headers.get("content-security-policy")).toContain("nonce-");
    const assets = new Set(html.match(/\/_next\/static\/[^"\\]+/g));
    expect([...assets].join()).toMatch(/^(?=.*\.css)(?=.*\.js)/);
    for (const asset of assets) expect([asset, (await fetch(url + asset)).status]).toEqual([asset, 200]);

    // Passkeys load a library on first use, and it needs its modules to run in order.
    const challenge = await fetch(`${url}/api/auth/passkeys/challenge`, {
      method: "POST",
      headers: { origin: url, "content-type": "application/json" },
      body: JSON.stringify({ sign_in: true }),
    });
    expect(await challenge.json()).toMatchObject({ rpId: "localhost", userVerification: "required" });

    const started = descendantsOf(child.pid!);
    expect(started.length).toBeGreaterThanOrEqual(5);
    expect((await stop()).status).toBe(0);
    expect(started.filter(isAlive)).toEqual([]);
    expect(existsSync(join(user.dataDir, "keys/root.key"))).toBe(true);
    expect(stateOf(folder)).toEqual(before);
  },
);

test("a project that has installed the package can import its client, which comes with its types", async () => {
  const program = 'import * as client from "remit/client"; console.log(Object.keys(client).join())';
  expect(await succeeded(shell(project, 'node --input-type=module -e "$1"', program))).toBe(
    "RemitError,createClient\n",
  );
  expect(filesIn(join(FROM_TARBALL.folder, "dist/client"))).toEqual(["api.d.ts", "index.d.ts", "index.js"]);
});

test("the package runs an agent in Docker, with an image built from its own files", async () => {
  const user = await userOf(FROM_TARBALL.program);
  expect(await user.remit("demo --yes", engine.settings)).toMatch(FIX);
});

test("a run of the package can be backed up, restored, exported and verified, and its doctor reads its lock", async () => {
  const { remit, start, up, cwd, dataDir } = await userOf(FROM_TARBALL.program);
  const { id } = JSON.parse(await remit("demo --yes --json"));
  await remit("backup all.tgz", { REMIT_DATA_DIR: join(dataDir, "demo") });
  await remit("restore all.tgz");
  await up();
  const { url, token } = JSON.parse(await remit("admin bootstrap --org demo --email demo@example.com --json"));
  const client = { REMIT_URL: url, REMIT_TOKEN: token };
  await remit(`export ${id} -o run.jsonl`, client);
  await remit(`verify run.jsonl --key ${(await remit("audit key", client)).trim()}`);

  const tests = "tests: [{ tool: Bash, input: { command: ls }, expect: allow }]";
  writeFileSync(join(cwd, "p.yaml"), `kind: Policy\nname: p\nrules: [allow: { shell: [ls] }]\n${tests}\n`);
  expect(await remit("policy test p.yaml")).toMatch(/1.* passed/);

  let asked = {};
  const registry = await listen(0, async (_, { body }) => {
    asked = await new Response(body).json();
    return Response.json({});
  });
  onTestFinished(() => void registry.close());
  const REMIT_ADVISORY_REGISTRY = `http://127.0.0.1:${(registry.address() as AddressInfo).port}`;
  const offline = JSON.parse(await remit("doctor --json"));
  expect(offline.checks).toContainEqual(expect.objectContaining({ check: "sandbox", status: "ok" }));
  const elsewhere = { REMIT_DATA_DIR: join(cwd, "none"), REMIT_ADVISORY_REGISTRY };
  const { checks } = JSON.parse((await start("doctor --deploy --json", elsewhere).done).stdout);
  expect(checks).toContainEqual(expect.objectContaining({ check: "advisories", status: "ok" }));
  expect(asked).toMatchObject({ next: [readLock()["node_modules/next"].version] });
});

test("npm installs nothing beside the package but the harnesses' programs, at the lock's versions", () => {
  const lock = readLock();
  const {
    "node_modules/remit": remit,
    "": _,
    ...others
  } = JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8")).packages;
  expect(remit.version).toBe(manifest.version);
  expect(Object.keys(others)).toEqual(Object.keys(manifest.optionalDependencies).map((name) => `node_modules/${name}`));
  for (const [folder, { version }] of Object.entries<any>(others)) expect(version).toBe(lock[folder].version);
});

test("the tarball holds no test, no source but the runner's, and no path of the machine that built it", async () => {
  const folder = folderWith();
  await succeeded(shell(folder, 'tar --extract --strip-components=1 --file "$1"', join(release, TARBALL)));
  const files = filesIn(folder).filter((file) => statSync(join(folder, file)).isFile());
  expect(files).toEqual(
    expect.arrayContaining(["LICENSE", "dist/THIRD-PARTY-NOTICES.txt", "dist/infra/apparmor/remit-bwrap"]),
  );
  const meant = /^dist\/(apps\/runner\/src\/|packages\/testkit\/sample\/|client\/\w+\.d\.ts$)/;
  const ours = files.filter((file) => !meant.test(file));
  expect(ours.filter((file) => /\/tests?\/|\.test\.|\.tsx?$|\.map$|\.node$|\.key$|\/\.env/.test(file))).toEqual([]);
  const holdsPath = (file: string) =>
    [base, join(CHECKOUT, "node_modules")].some((path) => readFileSync(join(folder, file)).includes(path));
  expect(files.filter(holdsPath)).toEqual([]);
});

test("the bill of materials is valid, and lists what is bundled and what is installed, and no tool of development", async () => {
  const text = readFileSync(join(release, SBOM), "utf8");
  await requireValidSbom(text);
  const listed = JSON.parse(text).components.map(({ name, version }: any) => `${name}@${version}`);

  const { folder } = FROM_TARBALL;
  const whole = globSync("{.,dist}/node_modules/{[^@]*,@*/*}/package.json", { cwd: folder }).map((file) =>
    JSON.parse(readFileSync(join(folder, file), "utf8")),
  );
  expect(whole.map(({ name }) => name)).toEqual(expect.arrayContaining(["next", "@openai/codex"]));
  const lock = readLock();
  const bundled = ["zod", "bullmq", "better-auth", "radix-ui"].map((name) => ({
    name,
    ...lock[`node_modules/${name}`],
  }));
  for (const { name, version } of [...whole, ...bundled]) expect(listed).toContain(`${name}@${version}`);
  expect(listed.filter((one: string) => /^(vitest|rolldown|typescript|@remit\/.*)@/.test(one))).toEqual([]);
});

test("a release verifies with ssh-keygen and sha256sum, and not once it is changed or with another key", async () => {
  const verify = (folder: string, key = "key") => {
    writeFileSync(join(folder, "signers"), `releases@example.com ${readFileSync(join(base, `${key}.pub`), "utf8")}`);
    const signature = "ssh-keygen -Y verify -f signers -I releases@example.com -n remit-release -s SHA256SUMS.sig";
    return shell(folder, `${signature} < SHA256SUMS && sha256sum --check SHA256SUMS`);
  };
  const copy = (changed?: string) => {
    const folder = folderWith();
    cpSync(release, folder, { recursive: true });
    if (changed) appendFileSync(join(folder, changed), " ");
    return folder;
  };
  expect(await succeeded(verify(copy()))).toContain(`${SBOM}: OK\n${TARBALL}: OK\n`);
  for (const file of [SBOM, TARBALL]) {
    expect(await verify(copy(file))).toMatchObject({ status: 1, stdout: expect.stringContaining(`${file}: FAILED`) });
  }
  const forged = copy(TARBALL);
  await succeeded(shell(forged, 'sha256sum "$@" > SHA256SUMS', SBOM, TARBALL));
  for (const refused of [await verify(forged), await verify(copy(), "other")]) {
    expect(refused).toMatchObject({ status: 255, stdout: expect.stringContaining("Could not verify signature") });
  }
});
