import { describe } from "vitest";
import { acceptanceSuite } from "../../apps/worker/test/contract/acceptance.ts";
import { CONTRACT_SETTINGS } from "../../apps/worker/test/contract/provided.ts";
import { sandboxContract } from "../../apps/worker/test/contract/sandbox.ts";
import { startEngine, withDocker } from "./support/docker.ts";

const engine = await startEngine(["claude-code", "codex"]);
const provided = await withDocker(engine, CONTRACT_SETTINGS);

describe("contract", () => sandboxContract(provided));
describe("acceptance", () => acceptanceSuite(provided));
