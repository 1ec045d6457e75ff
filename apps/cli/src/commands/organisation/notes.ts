import { type Client, type Note, NoteStatus } from "@remit/contracts";
import { count } from "@remit/core/report";
import { type Command, Option } from "commander";
import { save, toStdout } from "../../client/download.ts";
import { listAll } from "../../client/pages.ts";
import { connect } from "../../client/session.ts";
import { printResult } from "../../output/result.ts";
import { escapeLine, paint } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, type Outcome, said } from "../action.ts";
import { idArgument, parseCount } from "../arguments.ts";

interface Filters {
  repo?: string;
  status?: NoteStatus;
}

/** Whole, since a person accepts what they have read here. */
function describe({ id, status, moved, repository, agent, written_at, text }: Note): string {
  const head = [id, moved ? `${status}, for an earlier address` : status, repository, agent, shortTime(written_at)];
  return [paint("dim", head.join("  ")), ...text.split("\n").map((line) => `  ${escapeLine(line)}`)].join("\n");
}

async function list(client: Client, options: Filters & { search?: string; limit: number }): Promise<Outcome> {
  const { repo: repository, status, search, limit } = options;
  const notes = await listAll(client, "listNotes", { repository, status, search }, limit);
  const none =
    repository || status || search
      ? "No note matches."
      : "There are none. An agent keeps notes once it has `notes: true`.";
  return [notes, notes.map(describe).join("\n\n") || none];
}

async function accept(client: Client, note_id: string): Promise<Outcome> {
  return said(await client.call("acceptNote", { note_id }), "Accepted the note. Later runs can find it.");
}

async function forget(client: Client, note_id: string): Promise<Outcome> {
  return said(await client.call("forgetNote", { note_id }), "Forgot the note.");
}

async function clear(
  client: Client,
  name: string,
  { status, confirm }: Filters & { confirm?: string },
): Promise<Outcome> {
  if (confirm !== name) throw new Error(`Nothing was changed. This cannot be undone, so add --confirm ${name}.`);
  const result = await client.call("forgetNotes", { name, status });
  return said(result, `Forgot ${count(result.forgotten, "note")} of ${name}.`);
}

async function exportNotes(
  name: string,
  { output: file, reason }: { output: string; reason?: string },
  command: Command,
): Promise<void> {
  const { client } = await connect();
  const body = await client.call("exportNotes", { name }, { reason });
  if (file === "-") return toStdout(body);
  await save(body, file);
  printResult(command, { file }, () => `Wrote ${file}.`);
}

export function addNotes(program: Command): void {
  const notes = program.command("notes").description("read, review, export and forget agents' notes");
  const status = (): Option => new Option("--status <status>", "only these").choices(NoteStatus.options);
  notes
    .command("list")
    .description("print notes, newest first")
    .option("--repo <name>", "only one repository's")
    .addOption(status())
    .option("--search <words>", "only those with one of these words")
    .option("--limit <count>", "how many", parseCount, 50)
    .action(action(list));
  changing(notes, "accept", "let later runs find a note that waits")
    .addArgument(idArgument("remit notes list"))
    .action(action(accept));
  changing(notes, "forget", "delete a note for good")
    .addArgument(idArgument("remit notes list"))
    .action(action(forget));
  changing(notes, "clear <repository>", "delete a repository's notes for good")
    .addOption(status())
    .option("--confirm <name>", "the repository's name again")
    .action(action(clear));
  changing(notes, "export <repository>", "download a repository's notes as JSON Lines")
    .requiredOption("-o, --output <file>", "the file to write, or - for stdout")
    .action(exportNotes);
}
