export { type Received, type Receiver, startReceiver } from "./receiver.ts";
export { startSlack } from "./slack.ts";
