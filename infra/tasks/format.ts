import { runTool, taskArguments } from "../tool.ts";

if (!(await runTool("oxfmt", taskArguments))) process.exitCode = 1;
