export { type Answer, type Received, type Receiver, startReceiver } from "./receiver.ts";
export { type ScriptedSlack, type SlackMessage, startSlack } from "./slack.ts";
