import { HIDDEN_IN_URL } from "@remit/contracts";
import { writeDocument } from "@remit/core";
import { type TenantDb, webhooks } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";

export async function webhookText(db: TenantDb, { id }: { id: string }): Promise<string> {
  const { name, description, format, shownUrl, events, teams } = only(
    await db.select().from(webhooks).where(eq(webhooks.id, id)),
  );
  const isWhole = !shownUrl.includes(HIDDEN_IN_URL);
  const document = {
    kind: "Webhook",
    name,
    ...(description !== null && { description }),
    ...(format !== "standard" && { format }),
    ...(isWhole && { url: shownUrl }),
    events,
    ...(teams && { teams }),
  };
  const sealed = isWhole ? "secret" : format === "slack" ? `secret (${shownUrl})` : `secret and url (${shownUrl})`;
  return `${writeDocument(document)}# Sealed, and kept when left out: ${sealed}\n`;
}
