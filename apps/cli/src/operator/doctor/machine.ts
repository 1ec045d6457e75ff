import { existsSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { BUILT_IN_HARNESSES, inspectHarness, inspectProvider } from "@remit/sandbox";
import { examine, failed, type Finding, ok, unverified, type Verdict } from "@remit/services/doctor";
import { providerOptions } from "@remit/services/start";
import { RESTORING } from "../../local/data-folder.ts";
import { missingPrograms } from "../../local/needs.ts";
import type { Patient } from "./install.ts";

const LEAST_FREE_BYTES = 1024 ** 3;

function programsVerdict({ privateStores, launched }: Patient): Verdict {
  const missing = launched ? [] : missingPrograms(privateStores);
  if (missing.length === 0) return ok(`Node ${process.versions.node} and the other programs are here.`);
  return failed(
    `Not installed: ${missing.join(", ")}.`,
    "`remit up` installs what it can, and says how to get the rest.",
  );
}

function folderVerdict({ settings: { dataDir }, exists }: Patient): Verdict {
  if (existsSync(join(dataDir, RESTORING)))
    return failed("A restore has not finished.", "Run `remit restore` again, with an empty database.");
  if (!exists) return unverified(`Remit has never started in ${dataDir}.`, "Run `remit up`, or set REMIT_DATA_DIR.");
  const { bavail, bsize } = statfsSync(dataDir);
  const room = `${dataDir} has ${((bavail * bsize) / 1024 ** 3).toFixed(1)} GiB free.`;
  return bavail * bsize < LEAST_FREE_BYTES
    ? failed(room, "Make room, since nothing runs once the disk is full.")
    : ok(room);
}

export function examineMachine(patient: Patient): Promise<Finding>[] {
  return [
    examine("programs", "Check PATH.", () => programsVerdict(patient)),
    examine("data-folder", "Run this as the folder's owner.", () => folderVerdict(patient)),
    ...BUILT_IN_HARNESSES.map((harness) =>
      examine(harness, "Install Remit again, or run `npm ci` in a clone.", async () => {
        const found = await inspectHarness(harness);
        return found
          ? ok(found)
          : unverified(
              "Its program for Linux is not on this machine.",
              "Its digest is checked when an image is built.",
            );
      }),
    ),
    examine("sandbox-provider", "Correct REMIT_SANDBOX.", async () => {
      const { sandbox, docker } = patient.settings;
      if (patient.deployed && sandbox === "docker" && !docker.dockerHost) {
        return unverified("DOCKER_HOST is not set here.", "The next check has a worker's word on it.");
      }
      const found = await inspectProvider(providerOptions(patient.settings, ""));
      return found
        ? ok(found)
        : unverified("The cluster was not contacted.", "The next check has a worker's word on it.");
    }),
  ];
}
