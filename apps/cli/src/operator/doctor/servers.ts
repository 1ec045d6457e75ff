import { existsSync } from "node:fs";
import { connectSocket, gatewaySockets } from "@remit/sandbox";
import { sandboxOptions, type Settings } from "@remit/services";
import { examine, failed, type Finding, ok, unverified, type Verdict, workerVerdict } from "@remit/services/doctor";
import { loopbackUrl } from "../../settings.ts";
import type { Patient } from "./install.ts";

const START = "Start it, or read its log.";

async function readinessAt(url: string): Promise<Verdict | null> {
  const reply = await fetch(`${url}/api/v1/ready`, { signal: AbortSignal.timeout(5000) }).catch(() => null);
  await reply?.body?.cancel();
  return reply && (reply.ok ? ok(`It is ready at ${url}.`) : failed(`${url} answers ${reply.status}.`, START));
}

async function webVerdict({ settings, launched, deployed }: Patient): Promise<Verdict | null> {
  // From inside web's own container, the public address may be out of reach.
  const near = launched || deployed ? await readinessAt(loopbackUrl(settings.port)) : null;
  return near ?? (launched ? null : readinessAt(settings.publicUrl));
}

async function gatewayVerdict(settings: Settings): Promise<Verdict | null> {
  const { socketDir } = sandboxOptions(settings);
  let answering = 0;
  for (const name of existsSync(socketDir) ? gatewaySockets(socketDir) : []) {
    const socket = await connectSocket(socketDir, name);
    if (typeof socket !== "string") answering += Number(socket.destroy().destroyed);
  }
  if (answering > 0) return ok(`Gateways that answer on this machine: ${answering}.`);
  return settings.sandbox === "kubernetes"
    ? unverified("None is on this machine.", "The sandbox's check shows that pods reach one.")
    : null;
}

/** One that is away is a failure where it is known to be wanted. */
export function examineServers(patient: Patient, isWanted: boolean): Promise<Finding>[] {
  const away = isWanted ? failed("None answers.", START) : unverified("None is running.", "Run `remit up`.");
  const looks = {
    // On a port that is not known to be this install's, another Remit could answer.
    web: () => (patient.hasDatabase ? webVerdict(patient) : null),
    gateway: () => gatewayVerdict(patient.settings),
    worker: () => workerVerdict(patient.settings),
  };
  return Object.entries(looks).map(([name, look]) => examine(name, START, async () => (await look()) ?? away));
}
