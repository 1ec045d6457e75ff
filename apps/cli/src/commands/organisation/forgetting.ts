import type { Command } from "commander";

export function addForgetting(_program: Command): void {}
