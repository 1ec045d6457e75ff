import { spawn } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { CHECKOUT } from "../../bootstrap/places.js";
import { REMIT, startRemit, watch } from "./command.ts";

const NOBODY = 65534;

function ancestorsOf(path: string): string[] {
  return path === "/" ? [] : [...ancestorsOf(dirname(path)), dirname(path)];
}

/** In a mount namespace of its own, covers the closed folders above each path, such as /root, and puts the path back. */
function reaching(paths: string[]) {
  const closed = (path: string) => ancestorsOf(path).filter((folder) => !(statSync(folder).mode & 0o001));
  const hidden = paths.filter((path) => closed(path).length > 0);
  const quote = (path: string) => `'${path.replaceAll("'", `'\\''`)}'`;
  return [
    ...hidden.map((path, index) => `exec {fd${index}}< ${quote(path)}`),
    ...[...new Set(hidden.map((path) => closed(path)[0]!))].map((folder) => `mount -t tmpfs none ${quote(folder)}`),
    ...hidden.map(
      (path, index) => `mkdir -p ${quote(path)}; mount -c --rbind /proc/self/fd/$fd${index} ${quote(path)}`,
    ),
  ];
}

/** The real command, as the present user or, if that is root, as nobody. */
export function startUnprivileged(args: string[], env: { REMIT_DATA_DIR: string }) {
  if (process.getuid?.() !== 0) return startRemit(args, { env });
  mkdirSync(env.REMIT_DATA_DIR);
  chownSync(env.REMIT_DATA_DIR, NOBODY, NOBODY);
  for (const folder of ancestorsOf(env.REMIT_DATA_DIR).slice(-2)) chmodSync(folder, 0o755);

  const { PATH = "", REMIT_BWRAP } = process.env;
  const installs = [process.execPath, ...PATH.split(":").map((folder) => `${folder}/postgres`)]
    .filter((program) => existsSync(program))
    .map((program) => dirname(dirname(realpathSync(program))));
  const drop = `exec setpriv --reuid=${NOBODY} --regid=${NOBODY} --clear-groups "$@"`;
  const script = ["set -e", "umask 022", ...reaching([...new Set([realpathSync(CHECKOUT), ...installs])]), drop].join(
    "\n",
  );
  const command = ["--mount", "bash", "-c", script, "bash", process.execPath, REMIT, ...args];
  return watch(spawn("unshare", command, { cwd: "/", env: { PATH, REMIT_BWRAP, ...env } }));
}
