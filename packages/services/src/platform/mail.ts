import { operatorsChoice, usingEgress } from "./egress.ts";
import type { Platform } from "./platform.ts";
import type { Settings } from "./settings.ts";

export interface Mail {
  to: string;
  subject: string;
  /** Plain text only, so that a name in it stays text. */
  text: string;
}

const PATIENCE_MS = 10_000;

async function deliver(
  settings: Settings,
  { url, from }: NonNullable<Settings["mail"]>,
  { to, ...mail }: Mail,
): Promise<void> {
  const [{ createTransport }, { trustedAuthorities }] = await Promise.all([
    // oxlint-disable-next-line no-restricted-imports -- It is given a socket from the boundary.
    import("nodemailer"),
    import("@remit/egress"),
  ]);
  await usingEgress({ ...operatorsChoice(settings, "REMIT_SMTP_URL"), plainHttp: true }, async (egress) => {
    const transport = createTransport({
      url,
      connectionTimeout: PATIENCE_MS,
      greetingTimeout: PATIENCE_MS,
      socketTimeout: PATIENCE_MS,
      tls: { ca: trustedAuthorities(settings.egressCa) },
      getSocket({ host = "localhost", port, secure = false }, done) {
        egress.connect({ host, port: Number(port) || (secure ? 465 : 587), secure }).then(
          (connection) => done(null, { connection }),
          (error: Error) => done(error),
        );
      },
    });
    await transport.sendMail({ from, to: { name: "", address: to }, ...mail });
  });
}

export async function sendMail(
  { settings, log }: Pick<Platform, "settings" | "log">,
  mail: Mail,
): Promise<"sent" | "failed" | "not_set_up"> {
  if (!settings.mail) return "not_set_up";
  try {
    await deliver(settings, settings.mail, mail);
    return "sent";
  } catch (error) {
    log.warn({ err: error }, "a mail could not be sent");
    return "failed";
  }
}
