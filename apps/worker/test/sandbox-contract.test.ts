import { CONTRACT_SETTINGS } from "./contract/provided.ts";
import { sandboxContract } from "./contract/sandbox.ts";
import { withBubblewrap } from "./support/bubblewrap.ts";

sandboxContract(await withBubblewrap(CONTRACT_SETTINGS));
