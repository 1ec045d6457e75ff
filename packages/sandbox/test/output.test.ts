import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bubblewrapPlace } from "../src/bubblewrap/place.ts";
import { createFixture } from "./support/fixture.ts";
import { bash, script } from "./support/gateway.ts";

/** An output folder as an agent could have left it, without the time that a harness takes. */
async function collectFrom(names: string[]) {
  const { options, provider } = createFixture();
  await bubblewrapPlace(options, join(options.root, "run.1")).put("output", async (folder) => {
    for (const name of names) writeFileSync(join(folder, name), name);
  });
  return (await provider.collect("run.1")).output;
}

test("regular files are kept byte for byte, even closed ones, and nothing else is opened or followed", async () => {
  const fixture = createFixture();
  const outside = join(fixture.base, "outside");
  mkdirSync(outside);
  writeFileSync(join(outside, "private.txt"), "private");
  const command = String.raw`(set -e; cd /output; mkdir -p closed/inner
    printf '\0\377' > 'naïve 名.bin'; echo kept > closed/inner/a.txt; : > empty
    ln -s ${outside}/private.txt file-link; ln -s ${outside} folder-link; ln -s /etc/passwd inner-link; mkfifo pipe
    : > $'bad\nname'; : > $'bad\377'; : > $'bad\u202e'; truncate -s 4G huge
    mkdir -p $(printf 'deep/%.0s' $(seq 900))
    chmod 0 closed/inner/a.txt closed/inner closed .) && echo finished`;
  const { results } = await fixture.run(script(bash(command)), { readOnlyWorkspace: true });
  expect(results).toEqual(["finished"]);

  const { output, diff } = await fixture.provider.collect("run.1");
  expect(diff).toHaveLength(0);
  expect(output?.files).toEqual([
    { path: "closed/inner/a.txt", content: Buffer.from("kept\n") },
    { path: "empty", content: Buffer.alloc(0) },
    { path: "naïve 名.bin", content: Buffer.from([0, 255]) },
  ]);
  const reasons = [...output!.problem!.matchAll(/" \((.*?)\)/g)].map(([, why]) => why);
  expect(reasons).toEqual([
    ...Array(3).fill("its name has an invisible or invalid character, or a backslash"),
    "its path is longer than 255 bytes",
    "it is a link",
    "it is a link",
    "only 32 MiB are kept in all",
    "it is a link",
    "it is not a regular file",
  ]);
});

test("an empty folder gives nothing, and a crowded one says how much it left out", async () => {
  const numbered = (count: number) => Array.from({ length: count }, (_item, at) => String(at).padStart(4, "0"));
  expect(await collectFrom([])).toBeUndefined();
  const some = await collectFrom(numbered(115));
  expect(some?.files.map(({ path }) => path)).toEqual(numbered(100));
  expect(some?.problem).toMatch(/"0100" \(only 100 files are kept\).* and 5 more\.$/);
  const many = await collectFrom(numbered(2100));
  expect(many?.files).toHaveLength(100);
  expect(many?.problem).toContain("only 2000 entries are looked at");
});
