import { Name, type ReceiptOutcome, RemitError } from "@remit/contracts";
import { parsePayload } from "@remit/core";
import { triggers } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { tenantNamed } from "../access/tenants.ts";
import { countRequest, refuseIfClosed } from "../hosting/admit.ts";
import { systemActor, transact } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import type { Occasion } from "./occasion.ts";
import { requireWithinLimits } from "./payload.ts";
import { countArrival } from "./rate.ts";
import { receive } from "./receive.ts";
import { openTriggerSecret } from "./secret.ts";
import { type Delivery, verifiedId } from "./signature.ts";

export interface HookReply {
  outcome: ReceiptOutcome;
  reason: string;
  receipt_id: string;
  run_id: string | null;
  repeated: boolean;
}

/** The same for every cause, so that a stranger learns of no organisation or trigger. */
function unverified(): RemitError {
  const causes = "Check the address, the secret, the header, and that the sender's clock is within 5 minutes.";
  return new RemitError("unauthenticated", `The signature does not verify. ${causes}`);
}

function parse({ headers, body }: Delivery): unknown {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(body).trim();
    // curl calls any body a form, unless it is told otherwise.
    const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded") && !/^[{[]/.test(text);
    return isForm ? Object.fromEntries(new URLSearchParams(text)) : parsePayload(text || "{}");
  } catch {
    throw new RemitError("invalid_input", "The body is neither JSON nor a form, in UTF-8.");
  }
}

function read(delivery: Delivery): Pick<Occasion, "payload" | "refused"> {
  try {
    const payload = parse(delivery);
    requireWithinLimits(payload);
    return { payload };
  } catch (error) {
    if (error instanceof RemitError) return { refused: error };
    throw error;
  }
}

/** Nothing is parsed, counted or written until the signature has verified. */
export async function receiveHook(
  platform: Platform,
  slug: string,
  name: string,
  delivery: Delivery,
): Promise<HookReply> {
  const tenant = Name.safeParse(name).success ? await tenantNamed(platform, slug) : null;
  if (!tenant) throw unverified();
  const found = await platform.database.withTenant(tenant, async (db) => {
    const named = and(eq(triggers.name, name), eq(triggers.type, "webhook"), isNull(triggers.archivedAt));
    const [row] = await db.select().from(triggers).where(named);
    return (
      row && { row, secret: await openTriggerSecret({ db, platform }, row), organisation: await organisationRow(db) }
    );
  });
  const id = found?.secret ? verifiedId(found.row.settings, found.secret, delivery) : null;
  if (!found || id === null) throw unverified();
  await countArrival(platform, found.row.id);
  await countRequest(platform, found.organisation);
  refuseIfClosed(found.organisation);

  const occasion = { event: "webhook", key: `delivery/${id}`, ...read(delivery) };
  const { receipt, repeated } = await transact(platform, { tenant, actor: systemActor("outsider") }, (work) =>
    receive(work, found.row.id, occasion),
  );
  const { outcome, reason, code } = receipt;
  // A sender tries again after an error, and may then find its cause put right.
  if (code) throw new RemitError(code, reason);
  return { outcome, reason, receipt_id: receipt.id, run_id: receipt.runId, repeated };
}
