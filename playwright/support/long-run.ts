import { randomUUID } from "node:crypto";
import { openAsBlob } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Client } from "@remit/contracts";
import { type Answer, startScriptedModel } from "@remit/testkit";
import { writeSampleBundle } from "../../packages/testkit/src/sample/bundle.ts";

const strings = (...names: string[]) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
  required: names,
});
const TOOLS = [
  { name: "Bash", input_schema: strings("command"), actions: { shell: "command" } },
  { name: "Read", input_schema: strings("file_path"), actions: { read: "file_path" } },
  { name: "Edit", input_schema: strings("file_path", "old_string", "new_string"), actions: { write: "file_path" } },
];

/** One call in so many is denied, which is too few for the detector of bursts. */
export const DENIED_EVERY = 1000;

function callAt(number: number) {
  const file_path = `/workspace/src/part-${number}.js`;
  if (number % DENIED_EVERY === 0) return { tool: "Bash", input: { command: `rm ${file_path}` } };
  if (number % 3 === 0) return { tool: "Read", input: { file_path } };
  if (number % 3 === 1) return { tool: "Edit", input: { file_path, old_string: "price", new_string: "price * count" } };
  return { tool: "Bash", input: { command: `grep -n total ${file_path} | head -5 && npm test` } };
}

async function createRun(api: Client, folder: string, base_url: string, key: string) {
  const resources = [
    { kind: "Connection", name: "long", type: "anthropic", base_url, secret: { value: key } },
    { kind: "Policy", name: "long", default: "allow", rules: [{ deny: { shell: ["rm"] } }] },
    {
      kind: "Agent",
      name: "long",
      harness: "custom",
      custom: { command: ["node", "agent.mjs"], tools: TOOLS },
      model: "claude-sonnet-4-5",
      connection: "long",
      policy: "long",
    },
  ];
  await api.call("apply", { files: [{ name: "long.json", content: JSON.stringify(resources) }] });
  const bundle = join(folder, `${randomUUID()}.bundle`);
  await writeSampleBundle(bundle, join(import.meta.dirname, "long-agent"));
  const { id: upload_id } = await api.call("createUpload", { body: (await openAsBlob(bundle)).stream() });
  return api.call("createRun", { agent: "long", repository: { name: "shop", upload_id }, task: "Fix every total." });
}

/** A real run, in a sandbox and through the gateway, that records as many events as it is told to. */
export async function startLongRun(api: Client, folder: string) {
  const key = randomUUID();
  let asked = Promise.withResolvers<(answer: Answer) => void>();
  let calls = 0;
  const model = await startScriptedModel({
    key,
    script: ({ step }) =>
      step === 0
        ? new Promise((answer) => asked.resolve(answer))
        : { text: `The totals up to \`part-${calls}.js\` now **count each item**.` },
  });
  const { id } = await createRun(api, folder, model.url, key);

  /** The model is not asked again by a run that has failed. */
  async function whenAsked() {
    for (;;) {
      const answer = await Promise.race([asked.promise, pause(1000, null, { ref: false })]);
      if (answer) return answer;
      const { outcome } = await api.call("getRun", { run_id: id });
      if (outcome) throw new Error(`The long run ended early: ${outcome.message}`);
    }
  }

  async function reply(answer: Answer) {
    const send = await whenAsked();
    asked = Promise.withResolvers();
    send(answer);
  }

  return {
    id,
    /** How many calls it has made. */
    calls: () => calls,
    /** Records at least so many more events: one for each call, result and reply. */
    async grow(events: number, callsAReply = 20) {
      for (let made = 0; made < events; made += 2 * callsAReply + 2) {
        await reply({ calls: Array.from({ length: callsAReply }, () => callAt(++calls)) });
      }
      await whenAsked();
    },
    finish: () => reply({ text: "Every part is done." }),
    [Symbol.asyncDispose]: () => model.close(),
  };
}
