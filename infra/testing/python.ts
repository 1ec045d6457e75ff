import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Program } from "../../apps/cli/bootstrap/installers.js";
import { TOOLS } from "../../apps/cli/bootstrap/places.js";
import { requirePrograms } from "../../apps/cli/bootstrap/programs.js";

/** Where a sandbox can see a Python: the system's, or conda-forge's as a toolchain. */
const PREFIXES = ["/usr", join(TOOLS, "pip")];

/** The folder whose bin/python3 can make a virtual environment with pip in it. */
export function findPython(): string | undefined {
  return PREFIXES.find(
    (prefix) => spawnSync(join(prefix, "bin/python3"), ["-c", "import ensurepip, ssl"]).status === 0,
  );
}

const PYTHON: Program = {
  name: "Python with pip",
  isInstalled: () => findPython() !== undefined,
  conda: { spec: "pip", programs: [] },
  apt: "python3-venv",
  dnf: "python3",
  otherwise: "install it under /usr",
};

export function ensurePython(): Promise<void> {
  return requirePrograms([PYTHON]);
}
