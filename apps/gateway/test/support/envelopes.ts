import { expect } from "vitest";

/** Matches exactly this text in a result's envelope. */
export const inEnvelope = (text: string) =>
  expect.toSatisfy(
    (sent: string) => /^<tool-result id="(\w{24})">\n(.*)\n<\/tool-result id="\1">$/s.exec(sent)?.[2] === text,
  );
