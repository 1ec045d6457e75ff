import { Id, type RouteInput, ShortId } from "@remit/contracts";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { connect } from "../client/session.ts";

type Kind = RouteInput<"findIds">["kind"];

const LISTS: Record<Kind, string> = {
  run: "remit runs list",
  approval: "remit approvals list --all",
  incident: "remit incidents list --all",
};

/** What a parser leaves for `expandShortIds`, since it cannot wait for the server itself. */
class Unexpanded {
  readonly kind: Kind;
  readonly short: string;

  constructor(kind: Kind, short: string) {
    this.kind = kind;
    this.short = short;
  }
}

function parserOf(kind: Kind): (value: string) => string | Unexpanded {
  return (value) => {
    if (Id.safeParse(value).success) return value;
    if (ShortId.safeParse(value).success) return new Unexpanded(kind, value);
    throw new InvalidArgumentError(`Give an id from \`${LISTS[kind]}\`, whole or as its first 8 characters.`);
  };
}

/** The command's action is always given the whole id. */
export function shortIdArgument(kind: Kind): Argument {
  return new Argument("<id>", `the ${kind}'s id, or its first 8 characters`).argParser(parserOf(kind));
}

export function runOption(description: string): Option {
  return new Option("--run <id>", description).argParser(parserOf("run"));
}

async function expand({ kind, short }: Unexpanded): Promise<string> {
  const { ids } = await (await connect()).client.call("findIds", { kind, short_id: short });
  const [id] = ids;
  if (!id) throw new Error(`No ${kind} that you can see has an id that begins ${short}. See \`${LISTS[kind]}\`.`);
  if (ids.length === 1) return id;
  throw new Error(
    [`${ids.length} ${kind}s have an id that begins ${short}. Give one of them whole:`, ...ids].join("\n  "),
  );
}

/** Call it before any command's action. */
export async function expandShortIds(command: Command): Promise<void> {
  for (const [at, value] of command.processedArgs.entries()) {
    if (value instanceof Unexpanded) command.processedArgs[at] = await expand(value);
  }
  for (const [name, value] of Object.entries(command.opts())) {
    if (value instanceof Unexpanded) command.setOptionValue(name, await expand(value));
  }
}
