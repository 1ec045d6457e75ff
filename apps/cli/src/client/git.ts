import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Inside a hook, these point at the repository that runs the hook, and not at the one that was named. */
const LOCATION = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/;

export class NotInGit extends Error {}

export function ownEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATION.test(name)));
}

export async function git(folder: string, args: string[], settings: NodeJS.ProcessEnv = {}): Promise<string> {
  const options = { env: { ...ownEnvironment(), LC_ALL: "C", ...settings }, maxBuffer: 256 * 1024 ** 2 };
  try {
    return (await promisify(execFile)("git", ["-C", folder, ...args], options)).stdout.replace(/\n$/, "");
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
    if (code === "ENOENT") throw new Error("git is not on PATH. Install it.");
    if (stderr?.includes("not a git repository")) {
      throw new NotInGit(`${folder} is not in a git repository. Run \`git init\` there, or name another folder.`);
    }
    throw new Error(`git failed in ${folder}: ${stderr?.trim() || message}`);
  }
}

/** The top of the work tree that holds `folder`, or a bare repository's own folder. */
export async function findRepository(folder: string): Promise<{ root: string; bare: boolean }> {
  const bare = (await git(folder, ["rev-parse", "--is-bare-repository"])) === "true";
  return { root: await git(folder, ["rev-parse", bare ? "--absolute-git-dir" : "--show-toplevel"]), bare };
}

/** A folder's name as the name of a resource. */
export function resourceName(root: string): string {
  const last = root.replace(/\/?\.git$/, "").replace(/.*\//, "");
  const plain = last.normalize("NFKD").replace(/\p{M}/gu, "");
  return (
    plain
      .replace(/[^\w.-]+/g, "-")
      .replace(/^[_.-]+|-+$/g, "")
      .slice(0, 63) || "repository"
  );
}
