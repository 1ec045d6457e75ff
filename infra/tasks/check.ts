import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { importFaults, isSource } from "../checks/imports.ts";
import { scanProject } from "../checks/secrets.ts";
import { projectFiles, runTool, taskArguments } from "../tool.ts";

function checkImports(): boolean {
  const files = projectFiles().filter(isSource);
  const faults = files.flatMap((file) => importFaults(file, readFileSync(join(CHECKOUT, file), "utf8")));
  for (const fault of faults) console.log(fault);
  return faults.length === 0;
}

async function checkTypes(): Promise<boolean> {
  let passed = true;
  for (const project of projectFiles().filter((file) => /^(apps\/[^/]+\/)?tsconfig\.json$/.test(file))) {
    if (!(await runTool("tsc", ["--project", project]))) passed = false;
  }
  return passed;
}

const CHECKS: Record<string, () => boolean | Promise<boolean>> = {
  lint: () => runTool("oxlint", ["--type-aware", "--deny-warnings"]),
  types: checkTypes,
  format: () => runTool("oxfmt", ["--check"]),
  imports: checkImports,
  unused: () => runTool("knip", ["--no-progress", "--no-config-hints"]),
  secrets: scanProject,
};

const failed: string[] = [];
for (const name of taskArguments.length > 0 ? taskArguments : Object.keys(CHECKS)) {
  const check = CHECKS[name];
  if (!check) throw new Error(`There is no check called ${name}. Choose from ${Object.keys(CHECKS).join(", ")}.`);
  const passed = await check();
  console.log(`${name}: ${passed ? "passed" : "FAILED"}`);
  if (!passed) failed.push(name);
}
if (failed.length > 0) {
  const hint = failed.includes("format") ? " `npm run format` mends the format." : "";
  throw new Error(`Run what failed again with \`npm run check -- ${failed.join(" ")}\`.${hint}`);
}
