// As `bin/remit.js`, for a process that is reused: passing on the query makes `main.ts` run each time.
import { launch } from "../../bootstrap/launch.js";

await launch(new URL(`../../src/main.ts${new URL(import.meta.url).search}`, import.meta.url));
