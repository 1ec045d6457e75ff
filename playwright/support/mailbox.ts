import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

export async function startMailbox() {
  const mails: { to: string; text: string }[] = [];
  const refusing = { next: 0 };
  const mailsTo = (address: string) => mails.filter(({ to }) => to === address).map((mail) => mail.text);
  const smtp = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    async onData(stream, { envelope }, done) {
      // Long lines come as quoted-printable.
      const mail = (await text(stream)).replaceAll("=\r\n", "").replaceAll("=3D", "=");
      if (refusing.next-- > 0) return done(new Error("Try again later."));
      for (const { address } of envelope.rcptTo) mails.push({ to: address, text: mail });
      done();
    },
  });
  const server = smtp.listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `smtp://127.0.0.1:${(server.address() as AddressInfo).port}`,
    mailsTo,
    refuse: (count: number) => void (refusing.next = count),
    linkMailedTo: (address: string) => /http:\S+/.exec(mailsTo(address).at(-1) ?? "")?.[0] ?? "",
    close: () => new Promise<void>((resolve) => smtp.close(resolve)),
  };
}
