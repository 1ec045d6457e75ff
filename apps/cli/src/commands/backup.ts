import { count } from "@remit/core/report";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { printResult } from "../output/result.ts";

const contents = ({ organisations, files }: { organisations: number; files: number }): string =>
  `${count(organisations, "organisation")} and ${count(files, "file")}`;

export function addBackup(program: Command): void {
  program
    .command("backup")
    .description("write the database, the keys and the files into one archive, while Remit runs or not")
    .argument("<file>", "a new file, or - for standard output")
    .action(async (file: string, _options: object, command: Command) => {
      const written = await (await import("../operator/backup.ts")).backup(file);
      if (written.missing_files > 0)
        note(`Note: the store no longer has ${count(written.missing_files, "recorded file")}.`);
      const keys =
        written.root_key === "file"
          ? "It holds the keys, so whoever reads it has every secret. Encrypt it."
          : `It holds the signing key, so encrypt it. It opens only with the root key that is in ${written.root_key === "vault" ? "Vault" : "REMIT_ROOT_KEY"}.`;
      const text = `Backed up ${contents(written)}.\n${keys}`;
      if (file === "-") note(text);
      else printResult(command, { file, ...written }, () => text);
      // It is kept, since with a store that is really lost the rows are all that is left.
      if (written.files === 0 && written.missing_files > 0) {
        throw new Error(
          "The backup has none of the files. If they are in a bucket, set REMIT_S3_BUCKET and the rest, and take it again.",
        );
      }
    });

  program
    .command("restore")
    .description("fill a new data folder and an empty database from a backup")
    .argument("<file>", "the backup, or - for standard input")
    .action(async (file: string, _options: object, command: Command) => {
      const restored = await (await import("../operator/restore.ts")).restore(file);
      printResult(command, restored, () =>
        [
          `Restored ${contents(restored)}, as of ${restored.created_at}.`,
          ...(restored.cancelled_runs > 0
            ? [`Cancelled ${count(restored.cancelled_runs, "run")} that had not ended by then.`]
            : []),
          "If Remit went on after that time, run `remit admin restart-log` for each organisation. Then start Remit.",
        ].join("\n"),
      );
    });
}
