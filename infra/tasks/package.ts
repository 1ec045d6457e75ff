import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { buildPackage } from "../packaging/build.ts";
import { mendGlobalLink } from "../packaging/global-link.ts";

// npm runs `prepare` after an install in a checkout too. Only when it packs, also for a git address, does it give the
// folder in npm_package_resolved, so the script in package.json comes here only then.
await buildPackage();
mendGlobalLink(CHECKOUT, process.env);
