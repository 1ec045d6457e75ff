import { launch } from "../apps/cli/bootstrap/launch.js";

await launch(new URL(`./tasks/${process.argv[2]}.ts`, import.meta.url));
