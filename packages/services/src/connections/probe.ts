import type { ConnectionTest } from "@remit/contracts";
import type { Egress } from "@remit/egress";
import type { Credential } from "./credential.ts";
import type { ConnectionRow } from "./read.ts";

/** What a test of one type of connection is given. No transaction is open while it runs. */
export interface Trial {
  row: ConnectionRow;
  credential: Credential;
  egress: Egress;
  /** Fires when the test has taken too long. */
  signal: AbortSignal;
  /** The addresses of a few repositories that name the connection. */
  repositories: string[];
  /** For a GitHub App that has a webhook secret: where its events should go. */
  webhookUrl?: string | undefined;
}

/** Each entry is a sentence. Whoever called the probe hides the credential in them. */
export type Findings = Pick<ConnectionTest, "established" | "not_established" | "problem">;

/** Only reads. It may throw an EgressError, whose message becomes the problem. */
export type Probe = (trial: Trial) => Promise<Findings>;
