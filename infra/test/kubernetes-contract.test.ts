import { describe } from "vitest";
import { acceptanceSuite } from "../../apps/worker/test/contract/acceptance.ts";
import { CONTRACT_SETTINGS } from "../../apps/worker/test/contract/provided.ts";
import { sandboxContract } from "../../apps/worker/test/contract/sandbox.ts";
import { withKubernetes } from "./support/kubernetes/install.ts";

const { provided } = await withKubernetes(CONTRACT_SETTINGS);

describe("contract", () => sandboxContract(provided));
describe("acceptance", () => acceptanceSuite(provided));
