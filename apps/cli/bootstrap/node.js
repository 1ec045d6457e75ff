import { findPrograms, isAtLeast } from "./path.js";
import { requirePrograms } from "./programs.js";

const MAJOR = 24;

export function isNewEnough() {
  return Number.parseInt(process.versions.node) >= MAJOR;
}

/** The Node to move to, when the running one is too old. */
export async function findNode() {
  const setting = process.env.REMIT_NODE;
  if (setting) {
    if (isAtLeast(setting, MAJOR)) return setting;
    throw new Error(`REMIT_NODE names ${setting}, which is not Node ${MAJOR} or later. Correct it, or unset it.`);
  }
  const onPath = () => ["node", `node-${MAJOR}`].flatMap(findPrograms).find((node) => isAtLeast(node, MAJOR));
  await requirePrograms([
    {
      name: `Node ${MAJOR}`,
      isInstalled: () => onPath() !== undefined,
      conda: { spec: `nodejs=${MAJOR}`, programs: ["npm", "npx", "node"] },
      dnf: `nodejs${MAJOR}`,
      otherwise: "get it from https://nodejs.org and put it on PATH, or set REMIT_NODE to it",
    },
  ]);
  return String(onPath());
}
