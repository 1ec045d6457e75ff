import type { Command } from "commander";

export function addRedaction(_program: Command): void {}
