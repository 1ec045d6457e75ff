import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBubblewrapProvider } from "../src/index.ts";
import { leftOutOfDiff } from "../src/workspace/diff.ts";
import { createFixture, git } from "./support/fixture.ts";
import { bash, script } from "./support/gateway.ts";

async function diffAfter(fixture: ReturnType<typeof createFixture>, command: string) {
  const { results } = await fixture.run(script(bash(`(set -e\n${command}\n) && echo finished`)));
  expect(results).toEqual(["finished"]);
  return createBubblewrapProvider(fixture.options).collect("run.1");
}

test("git applies the diff, and gets every kind of change", async () => {
  const fixture = createFixture({
    ".gitignore": "*.log\n",
    "old.txt": "moved\n".repeat(20),
    "gone.txt": "gone\n",
    "run.sh": "true\n",
    "dos.txt": "a\r\nb\r\n",
    "folder/inner.txt": "inner\n",
  });
  const { diff, diffProblem } = await diffAfter(
    fixture,
    `echo committed > committed.txt; echo forced > forced.log
    git add --force committed.txt forced.log; git commit --quiet -m Work
    mv old.txt new.txt; rm -r gone.txt folder; echo file > folder; chmod +x run.sh; ln -s new.txt link
    printf 'c\\r\\n' >> dos.txt; printf '\\0\\1\\377' > data.bin; echo untracked > 'naïve 名.txt'; echo x > ignored.log`,
  );
  expect(diffProblem).toBeNull();
  expect(String(diff)).toContain("rename to new.txt");
  writeFileSync(join(fixture.base, "run.diff"), diff ?? "");
  git(fixture.repository, "apply", join(fixture.base, "run.diff"));

  const names = ["committed.txt", "data.bin", "dos.txt", "folder", "forced.log", "naïve 名.txt", "new.txt", "run.sh"];
  expect(readdirSync(fixture.repository).toSorted()).toEqual([".git", ".gitignore", "link", ...names].toSorted());
  for (const name of names) {
    expect(readFileSync(join(fixture.repository, name))).toEqual(readFileSync(join(fixture.workspace, name)));
  }
  expect(readlinkSync(join(fixture.repository, "link"))).toBe("new.txt");
  expect(statSync(join(fixture.repository, "run.sh")).mode & 0o100).toBe(0o100);
});

test("nothing that the agent planted runs at collection, or hides a change", async () => {
  const fixture = createFixture();
  writeFileSync(join(fixture.base, "outside"), "HOST CONTENT");
  const { diff, diffProblem } = await diffAfter(
    fixture,
    `printf '#!/bin/sh\\ntouch /workspace/ran\\n' > .git/plant; chmod +x .git/plant
    git init --quiet nested; echo nested content > nested/file
    for repository in . nested; do
      for key in core.fsmonitor diff.external filter.x.clean diff.x.textconv; do
        git -C $repository config $key /workspace/.git/plant
      done
    done
    git status &> /dev/null; rm ran
    git update-index --assume-unchanged README.md 2> /dev/null; rm -f ran
    mkdir -p .git/hooks; cp .git/plant .git/hooks/post-index-change; echo excluded.txt >> .git/info/exclude
    echo '* filter=x -diff ident' > .gitattributes; echo 'changed $Id: hidden $' > README.md; echo seen > excluded.txt
    mkdir pipes locked; mkfifo pipes/.gitignore; echo locked away > locked/file; chmod 000 locked/file locked
    ln -s '${join(fixture.base, "outside")}' link`,
  );
  expect(diffProblem).toBeNull();
  for (const line of ["+changed $Id: hidden $", "+nested content", "+seen", "+locked away", "new file mode 120000"]) {
    expect(String(diff)).toContain(line);
  }
  expect(String(diff)).not.toContain("HOST CONTENT");
  expect(existsSync(join(fixture.workspace, "ran"))).toBe(false);
});

test("the diff survives the loss of the agent's repository, and can be made twice", async () => {
  const fixture = createFixture();
  const { diff } = await diffAfter(fixture, "rm -rf .git; echo new >> README.md");
  expect(String(diff)).toContain(" hello\n+new\n");
  expect((await fixture.provider.collect("run.1")).diff).toEqual(diff);
});

test("a diff that is too large is refused by name", async () => {
  const collected = await diffAfter(createFixture(), "yes $(printf %01000d 0) | head -c 34M > large.txt");
  expect(collected).toMatchObject({ diff: null, diffProblem: expect.stringContaining("larger than 32 MiB") });
});

test("a path that git cannot hold is left out by name, and the rest of the diff applies", async () => {
  const fixture = createFixture({ "README.md": "hello\n", ".gitmodules": "" });
  const { diff, diffProblem } = await diffAfter(
    fixture,
    `echo new >> README.md; mkdir .GIT a; ln -sf README.md .gitmodules; ln -s x a/.gitmodules
    for name in '.git\\five' GIT~1 .GIT/x $'.g\\xe2\\x80\\x8cit' a/kept z; do echo work > "$name"; done
    long=$(printf %0250d 0); mkdir deep; cd deep
    for level in $(seq 18); do mkdir $long; cd $long; [ $level != 16 ] || echo work > f$long; done; echo work > file`,
  );
  expect(diffProblem).toMatch(/^The diff is incomplete/);
  const names = [String.raw`".git\\five"`, "GIT~1", ".GIT/x", " .gitmodules", "a/.gitmodules", "214it", "deep/0"];
  for (const name of [...names, "nested too deeply"]) expect(diffProblem).toContain(name);
  writeFileSync(join(fixture.base, "run.diff"), diff ?? "");
  git(fixture.repository, "apply", join(fixture.base, "run.diff"));
  expect(git(fixture.repository, "status", "--short", "-uall")).toBe("D .gitmodules\n M README.md\n?? a/kept\n?? z");
});

test("the paths left out are counted beyond those named, and no report is not taken for a whole diff", () => {
  expect(leftOutOfDiff("warning\n\nleft out 0")).toBeNull();
  expect(leftOutOfDiff("left out 5\n a\n left out 0")).toContain(": a, left out 0 and 3 more.");
  expect(leftOutOfDiff("")).toContain("may be incomplete");
});
