import { Id } from "@remit/contracts";
import { Argument, InvalidArgumentError } from "commander";

export function idArgument(list: string): Argument {
  return new Argument("<id>", `as \`${list}\` shows it`).argParser((value) => {
    if (Id.safeParse(value).success) return value;
    throw new InvalidArgumentError(`Copy the whole id from \`${list}\`.`);
  });
}

export function parseCount(value: string): number {
  if (/^[1-9]\d*$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number of at least 1.");
}
