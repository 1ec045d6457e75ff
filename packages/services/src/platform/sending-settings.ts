import { z } from "zod";
import { List, whole } from "./setting-types.ts";

/** 22 attempts over three days. Dense at first, so that a receiver that fails every other request soon has everything. */
const RETRY_SECONDS = [1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 900, 1800, 3600, 7200, 14_400, 28_800].concat(
  Array<number>(5).fill(43_200),
);

export const SendingEnvironment = z.object({
  REMIT_SMTP_URL: z
    .url({ protocol: /^smtps?$/, error: "must be an smtp:// or smtps:// address" })
    // The mail library would dial that proxy itself, past the egress boundary.
    .refine((url) => !URL.parse(url)?.searchParams.has("proxy"), {
      error: "may not name a proxy. Set REMIT_EGRESS_PROXY",
    })
    .optional(),
  REMIT_MAIL_FROM: z.string().optional(),
  REMIT_RETRY_SECONDS: List.pipe(
    z.array(whole(0, 86_400) as z.ZodType<number, string>).max(50, { error: "must be at most 50 waits" }),
  ),
  REMIT_WEBHOOK_TIMEOUT_SECONDS: whole(1, 60).default(15),
});

export interface SendingSettings {
  mail: { url: string; from: string } | undefined;
  /** The waits between the attempts of a delivery or a notice. */
  retrySeconds: number[];
  webhookTimeoutSeconds: number;
}

export function sendingSettingsOf(env: z.infer<typeof SendingEnvironment>, publicUrl: URL): SendingSettings {
  return {
    mail: env.REMIT_SMTP_URL
      ? { url: env.REMIT_SMTP_URL, from: env.REMIT_MAIL_FROM ?? `Remit <remit@${publicUrl.hostname}>` }
      : undefined,
    retrySeconds: env.REMIT_RETRY_SECONDS.length > 0 ? env.REMIT_RETRY_SECONDS : RETRY_SECONDS,
    webhookTimeoutSeconds: env.REMIT_WEBHOOK_TIMEOUT_SECONDS,
  };
}
