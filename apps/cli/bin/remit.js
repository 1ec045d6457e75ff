#!/usr/bin/env node
import { launch } from "../bootstrap/launch.js";
import { IS_PACKAGE } from "../bootstrap/places.js";

await launch(new URL(IS_PACKAGE ? "../../../dist/apps/cli/main.js" : "../src/main.ts", import.meta.url));
