export { sendNotice } from "../notices/send.ts";
export { NOTICES_TOPIC } from "./announce.ts";
export { WEBHOOKS_TOPIC } from "./rows.ts";
export { sendBatch } from "./send.ts";
export { keepUp, UPKEEP_TOPIC } from "./upkeep.ts";
