import { acceptanceSuite } from "./contract/acceptance.ts";
import { withBubblewrap } from "./support/bubblewrap.ts";

acceptanceSuite(await withBubblewrap());
