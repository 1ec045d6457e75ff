import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBubblewrapProvider } from "../src/index.ts";
import { createFixture } from "./support/fixture.ts";

test("a toolchain that is missing, would cover a sandbox's own folder or lies among Remit's data is refused by name", async () => {
  const { base, data, options, spec } = createFixture();
  mkdirSync(join(data, "keys"), { recursive: true });
  symlinkSync(join(data, "keys"), join(base, "link"));
  const providerWith = (folder: string) => createBubblewrapProvider({ ...options, toolchains: [folder] });
  const faults = [
    [join(base, "absent"), "is not a folder"],
    ["/", "overlaps /workspace"],
    ["/etc", "overlaps /etc"],
    [join(base, "link"), "is among Remit's data"],
  ] as const;

  for (const [folder, fault] of faults) {
    const cause = expect.stringContaining(`The toolchain ${folder} ${fault}`);
    expect(await providerWith(folder).check()).toEqual({
      ok: false,
      cause,
      fix: expect.stringContaining("REMIT_TOOLCHAINS"),
    });
  }
  const provider = providerWith(join(base, "link"));
  await expect(provider.start(spec())).rejects.toThrow("is among Remit's data");
  expect(await provider.list()).toEqual([]);
});
