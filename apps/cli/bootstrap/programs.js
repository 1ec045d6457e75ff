import { conda, system, systemCommand } from "./installers.js";
import { setUpOnce } from "./lock.js";
import { messageOf, note, withProgress } from "./progress.js";
import { Interrupted } from "./run.js";

/** @import { Installer, Program } from "./installers.js" */

/** @param {Program[]} programs */
function namesOf(programs) {
  return new Intl.ListFormat("en-GB").format(programs.map(({ name }) => name));
}

/** @param {Program[]} missing */
function advice(missing) {
  const lines = missing.map((program) => {
    const command = systemCommand([program]);
    const install = command ? `run \`sudo ${[command.program, ...command.args].join(" ")}\`, or ` : "";
    return `  For ${program.name}, ${install}${program.otherwise}.`;
  });
  const viaConda = missing.every((program) => program.conda) && !missing.some(conda.offers);
  return [
    `Remit needs ${namesOf(missing)}, and could not install ${missing.length > 1 ? "them" : "it"}.`,
    ...lines,
    ...(viaConda ? ["With micromamba, mamba or conda on PATH, Remit installs what it needs without root."] : []),
  ].join("\n");
}

/**
 * Installs whichever programs are missing, each from the first installer that can, and returns those still missing.
 * @param {Program[]} programs
 * @param {Installer[]} installers
 */
export async function installPrograms(programs, installers = [conda, system]) {
  const isMissing = (/** @type {Program} */ program) => !program.isInstalled();
  let missing = programs.filter(isMissing);
  for (const installer of installers) {
    if (!missing.some(installer.offers)) continue;
    const wanted = () => missing.filter(installer.offers).filter(isMissing);
    await setUpOnce(
      () => wanted().length === 0,
      () => withProgress(`Installing ${namesOf(wanted())} from ${installer.source}`, () => installer.install(wanted())),
    ).catch((/** @type {unknown} */ error) => {
      if (error instanceof Interrupted) throw error;
      note(messageOf(error));
    });
    missing = missing.filter(isMissing);
  }
  return missing;
}

/**
 * @param {Program[]} programs
 * @param {Installer[]} [installers]
 */
export async function requirePrograms(programs, installers) {
  const missing = await installPrograms(programs, installers);
  if (missing.length > 0) throw new Error(advice(missing));
}
