import { join } from "node:path";
import type { V1Container, V1PodSpec } from "@kubernetes/client-node";
import { harnessMounts } from "../../../../packages/sandbox/src/bubblewrap/harnesses.ts";
import { type Mount, systemMounts } from "../../../../packages/sandbox/src/bubblewrap/mounts.ts";
import { findBubblewrap, runnerMounts } from "../../../../packages/sandbox/src/bubblewrap/programs.ts";
import { dropRoot, isRoot } from "../../../../packages/sandbox/src/bubblewrap/root.ts";

export const OWN_IMAGE = "registry.example.com/remit-sandbox:test";
export const PLAIN_IMAGE = "registry.example.com/plain:test";

/** No image can be pulled here, so each is this machine's programs, laid out as the image would have them. */
export const IMAGES: Record<string, (folder: string) => { mounts: Mount[]; env: Record<string, string> }> = {
  [OWN_IMAGE]: (folder) => ({
    mounts: [
      ...systemMounts(folder),
      ...runnerMounts(),
      ...harnessMounts({ harness: "claude-code" }),
      ...harnessMounts({ harness: "codex" }),
    ],
    env: { PATH: "/usr/local/bin:/usr/bin:/bin" },
  }),
  [PLAIN_IMAGE]: (folder) => ({ mounts: systemMounts(folder), env: { PATH: "/usr/sbin:/usr/bin", GREETING: "plain" } }),
};

export const bubblewrap = () => findBubblewrap(process.env.REMIT_BWRAP);

export function bytesOf(quantity: string) {
  const [, number, unit = ""] = /^(\d+)([KMGT]i)?$/.exec(quantity)!;
  return Number(number) * 1024 ** ["", "Ki", "Mi", "Gi", "Ti"].indexOf(unit);
}

/** The command line that runs a container as its pod's spec says. It keeps the network namespace that it is started in. */
export function containerArgv(folder: string, spec: V1PodSpec, container: V1Container) {
  const { name, image, command, workingDir, volumeMounts = [], securityContext } = container;
  const { mounts: layers, env } = IMAGES[image!]!(folder);
  const temps: string[] = [];
  const volumes = volumeMounts.flatMap(({ name: volume, subPath = "", mountPath: target, readOnly }): Mount[] => {
    const { emptyDir } = spec.volumes!.find((one) => one.name === volume)!;
    if (emptyDir?.medium !== "Memory") {
      return [{ kind: readOnly ? "read" : "write", source: join(folder, "volumes", volume, subPath), target }];
    }
    temps.push("--size", String(bytesOf(emptyDir.sizeLimit!)), "--tmpfs", target);
    return [];
  });
  const all = [...layers, ...volumes];
  const { prefix, bwrap, mounts } = isRoot()
    ? dropRoot(bubblewrap(), all)
    : { prefix: [], bwrap: bubblewrap(), mounts: all };
  const { runAsUser, runAsGroup } = spec.securityContext!;
  const withFiles = 'exec "$@" 4> "$0.info" 5< "${0%/*}/seccomp" 2> "$0.log"';
  return [
    ["/bin/sh", "-c", withFiles, join(folder, name), ...prefix, "env", "-i", bwrap],
    ["--unshare-all", "--share-net", "--unshare-user", "--disable-userns", "--as-pid-1", "--die-with-parent"],
    ["--new-session", "--cap-drop", "ALL", "--seccomp", "5", "--info-fd", "4", "--hostname", spec.hostname!],
    ["--uid", String(runAsUser), "--gid", String(runAsGroup), "--proc", "/proc", "--dev", "/dev"],
    ["--size", String(64 * 1024 ** 2), "--tmpfs", "/dev/shm", ...temps],
    ...mounts.map(({ kind, source, target }) => [
      { read: "--ro-bind", write: "--bind", link: "--symlink" }[kind],
      source,
      target,
    ]),
    securityContext?.readOnlyRootFilesystem ? ["--remount-ro", "/"] : [],
    ...Object.entries({ ...env, KUBERNETES_SERVICE_PORT: "443" }).map((pair) => ["--setenv", ...pair]),
    ["--chdir", workingDir!, "--", ...command!],
  ].flat();
}
