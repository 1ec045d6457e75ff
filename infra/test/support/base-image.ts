import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../../../apps/cli/bootstrap/path.js";

const PROGRAMS = `bash sh git tar find xargs sed grep awk perl unshare setsid
  cat chmod cp cut du env false head id ln ls mkdir mkfifo mktemp mv printf readlink realpath rm seq sleep sort stat tail tee
  touch tr true uname wc base64 dirname basename timeout dd`.split(/\s+/);

function librariesOf(program: string) {
  const listed = execFileSync("/bin/sh", ["-c", 'ldd "$0" || true', program], { encoding: "utf8" });
  return [...listed.matchAll(/^\s*(?:\S+ => )?(\/.*) \(0x/gm)].map(([, path]) => path!);
}

/** No image can be pulled in a test, so this machine's own programs stand in for Node's official one, laid out alike. */
export function writeBaseImage(root: string) {
  const copy = (from: string, to: string) => cpSync(realpathSync(from), join(root, to), { recursive: true });
  for (const name of ["bin", "lib", "lib64"]) {
    mkdirSync(join(root, "usr", name), { recursive: true });
    symlinkSync(`usr/${name}`, join(root, name));
  }
  for (const name of PROGRAMS) {
    const program = [`/usr/bin/${name}`, `/bin/${name}`].find(existsSync)!;
    copy(program, `usr/bin/${name}`);
    for (const library of librariesOf(program)) copy(library, library);
  }

  const node = realpathSync(process.execPath);
  const own = `${dirname(node)}/`;
  copy(node, "usr/local/bin/node");
  for (const library of librariesOf(node)) {
    copy(library, library.startsWith(own) ? join("usr/local/bin", library.slice(own.length)) : library);
  }
  // Claude Code's binary asks for these by name.
  const libc = librariesOf("/bin/sh").find((path) => path.includes("/libc.so"))!;
  for (const name of ["libpthread.so.0", "libdl.so.2", "libm.so.6", "librt.so.1"]) {
    copy(join(dirname(libc), name), join(dirname(libc), name));
  }
  copy("/usr/lib/locale/C.utf8", "usr/lib/locale/C.utf8");
  copy(dirname(dirname(realpathSync(findProgram("npm")!))), "usr/local/lib/node_modules/npm");
  symlinkSync("../lib/node_modules/npm/bin/npm-cli.js", join(root, "usr/local/bin/npm"));
}
