import { z } from "zod";
import { text } from "./primitives.ts";

/** How a run's work is to be handed back. */
export const PublishRequest = z.strictObject({ title: text(250).trim().min(1).optional() });
export type PublishRequest = z.infer<typeof PublishRequest>;
