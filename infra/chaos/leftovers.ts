import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

export interface Leftovers extends Disposable {
  /** How many cgroups it has seen. None are made where this account may not. */
  cgroupsSeen(): number;
  find(): string[];
}

function orElse<Value>(fallback: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

const namesIn = (folder: string): string[] => orElse([], () => readdirSync(folder));
const textOf = (file: string): string => orElse("", () => readFileSync(file, "utf8"));

/** A cgroup's name does not say whose it is, so each is noted from its sandbox's folder while that exists. */
export function watchSandboxes(dataDir: string): Leftovers {
  const root = join(dataDir, "sandboxes");
  const cgroups = new Set<string>();
  function note(): void {
    for (const sandbox of namesIn(root)) {
      for (const name of namesIn(join(root, sandbox)).filter((file) => file.endsWith(".box"))) {
        const record = orElse(
          [],
          () => (JSON.parse(textOf(join(root, sandbox, name))) as { cgroups: string[] }).cgroups,
        );
        for (const folder of record) if (existsSync(folder)) cgroups.add(folder);
      }
    }
  }
  const timer = setInterval(note, 100);

  const isOfSandbox = (pid: string): boolean =>
    ["cmdline", "mountinfo"].some((file) => textOf(`/proc/${pid}/${file}`).includes(`${basename(dataDir)}/sandboxes/`));
  return {
    cgroupsSeen: () => cgroups.size,
    find() {
      note();
      return [
        ...namesIn(root).map((name) => `The folder ${name} is left.`),
        ...namesIn("/proc").flatMap((pid) => (/^\d+$/.test(pid) && isOfSandbox(pid) ? `Process ${pid} is left.` : [])),
        ...[...cgroups].flatMap((folder) => (existsSync(folder) ? `The cgroup ${folder} is left.` : [])),
      ];
    },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
