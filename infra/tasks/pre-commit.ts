import { scanStaged } from "../checks/secrets.ts";

if (!(await scanStaged(process.cwd()))) {
  throw new Error("Nothing was committed. Take the secret out, or build a test's value at run time.");
}
