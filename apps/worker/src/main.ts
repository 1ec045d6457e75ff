import { serve } from "@remit/services";
import { startWorker } from "./worker.ts";

await serve("worker", startWorker);
