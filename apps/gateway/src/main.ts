import { serve } from "@remit/services";
import { startGateway } from "./server.ts";

await serve("gateway", startGateway);
