import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProbeFinding } from "@remit/contracts";
import type { Dial } from "../gateway/dial.ts";

/** Long enough for a lost packet to be sent again. */
const ANSWER_MS = 1500;
/** A network plugin may apply a policy only some time after the pod has started. */
const SETTLE_MS = 8000;
const RETRY_MS = 250;

function answers(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port, timeout: ANSWER_MS });
  return new Promise<boolean>((resolve) => {
    socket.once("connect", () => resolve(true));
    for (const event of ["error", "timeout"]) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

/** Null if the gateway did not answer both before and after, when silence from its canary would prove nothing. */
async function look(dial: Dial, hosts: string[], port: number): Promise<ProbeFinding | null> {
  const gatewayAnswers = (): Promise<boolean> =>
    dial().then(
      (socket) => Boolean(socket.destroy()),
      () => false,
    );
  if (!(await gatewayAnswers())) return null;
  const answered = await Promise.all([...hosts, ...hosts].map((host) => answers(host, port)));
  if (answered.includes(true)) return "reached";
  return (await gatewayAnswers()) ? "blocked" : null;
}

/** Tries the gateway's canary until it finds what is wanted, or has waited long enough. Gives its last finding. */
export async function probe(dial: Dial, hosts: string[], port: number, wanted: ProbeFinding): Promise<ProbeFinding> {
  for (const until = Date.now() + SETTLE_MS; ; await sleep(RETRY_MS)) {
    const found = await look(dial, hosts, port);
    if (found && (found === wanted || Date.now() >= until)) return found;
  }
}
