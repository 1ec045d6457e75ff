import type { Launch, SandboxNetwork } from "@remit/contracts";
import type { Dial } from "../gateway/dial.ts";
import { addToEnvironment } from "../harnesses/process.ts";
import { networkEnvironment } from "./environment.ts";
import { noteRefusal } from "./files.ts";
import { LOOPBACK, startProxy } from "./proxy.ts";

const NOTHING_ADDED: SandboxNetwork = { registries: [], authorities: [], loopback: false };
/** For the runner's own listeners, when 127.0.0.1 may mean the gateway's machine. */
const ASIDE = "127.0.0.254";

/** Gives every later program a way to the gateway's proxy. `ownHost` is an address that they all reach directly. */
export async function openNetwork(
  dial: Dial,
  { run_token: token, network = NOTHING_ADDED }: Pick<Launch, "run_token" | "network">,
): Promise<{ ownHost: string }> {
  const ownHost = network.loopback ? ASIDE : "127.0.0.1";
  const { url } = await startProxy({ dial, token, network, onRefusal: noteRefusal });
  addToEnvironment(networkEnvironment(network, url, network.loopback ? [ASIDE] : LOOPBACK));
  return { ownHost };
}
