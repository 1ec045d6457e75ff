import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";

const hook = execFileSync("git", ["rev-parse", "--git-path", "hooks/pre-commit"], { encoding: "utf8" }).trim();
const line = `node "${relative(".", join(CHECKOUT, "infra/task.js"))}" pre-commit`;

if (!existsSync(hook)) {
  mkdirSync(dirname(hook), { recursive: true });
  writeFileSync(hook, `#!/bin/sh\nexec ${line}\n`, { mode: 0o755 });
} else if (!readFileSync(hook, "utf8").includes(line)) {
  throw new Error(`${hook} exists already. Add this line to it:\n  ${line} || exit 1`);
}
console.log("Each commit is now scanned for secrets.");
