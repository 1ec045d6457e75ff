import { execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { createEgress } from "@remit/egress";
import { expect, onTestFinished, test, vi } from "vitest";
import { createFixture } from "./source-support.ts";

test("an https repository is fetched through the tunnel, and only with a trusted certificate", async () => {
  const { fetch, base, backend, head } = await createFixture();
  execSync(
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost -keyout key -out cert",
    { cwd: base, stdio: "pipe" },
  );
  const server = createServer(
    { key: readFileSync(join(base, "key")), cert: readFileSync(join(base, "cert")) },
    backend,
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const dialled: string[] = [];
  const egress = createEgress({
    resolve: () => Promise.resolve(["93.184.215.14"]),
    dial(address) {
      dialled.push(address);
      return Promise.resolve(connect(port, "127.0.0.1"));
    },
  });
  const origin = { kind: "url", url: `https://localhost:${port}/repository` } as const;
  await expect(fetch({ origin, egress })).rejects.toThrow(/certificate/i);

  // Only PATH reaches git, so this is the one way to make it trust the test's authority.
  const git = execSync("command -v git", { encoding: "utf8" }).trim();
  writeFileSync(join(base, "git"), `#!/bin/sh\nGIT_SSL_CAINFO='${base}/cert' exec '${git}' "$@"\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${base}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await fetch({ origin, egress })).commit).toBe(head);
  expect(new Set(dialled)).toEqual(new Set(["93.184.215.14"]));
});
