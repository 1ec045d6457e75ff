import type { Org, Stack } from "./stack.ts";

export async function forgettingInputs(_stack: Stack, _org: Org, _run_id: string) {
  return {};
}
