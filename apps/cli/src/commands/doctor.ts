import type { Command } from "commander";
import { describeFindings, describeTrust } from "../output/doctor.ts";
import { printResult } from "../output/result.ts";

interface Options {
  deploy?: true;
  strict?: true;
  repo?: string;
  ref: string;
}

/** Others, such as `providers`, are never verified from here. */
const OF_RELEASE = ["sandbox", "schema", "ledger-signing", "sign-in-limits", "advisories"];

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check this machine and its Remit, and change nothing")
    .option("--deploy", "add the checks that a release must pass")
    .option("--strict", "also exit with 1 if a check of the release is unverified")
    .option("--repo <path>", "also list what a repository's own agent configuration would do")
    .option("--ref <ref>", "that repository's commit", "HEAD")
    .action(async ({ deploy, strict, repo, ref }: Options, command: Command) => {
      const { diagnose, readTrustManifest } = await import("../operator/doctor/index.ts");
      const manifest = repo === undefined ? undefined : await readTrustManifest(repo, ref);
      const checks = await diagnose(deploy === true);
      const ok = checks.every(
        ({ check, status }) => status === "ok" || (status === "unverified" && !(strict && OF_RELEASE.includes(check))),
      );
      printResult(command, { ok, checks, manifest }, () =>
        [describeFindings(checks), ...(manifest ? [describeTrust(manifest)] : [])].join("\n\n"),
      );
      if (!ok) process.exitCode = 1;
    });
}
