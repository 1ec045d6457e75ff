import { createServer } from "node:https";
import { getCACertificates, setDefaultCACertificates, type TLSSocket } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { systemDial } from "../src/dial.ts";
import { certificateFor, egressWith, listen, textOf } from "./support.ts";

async function setUp({ trusted }: { trusted: boolean }) {
  const { key, cert } = certificateFor("DNS:api.example.com");
  if (trusted) {
    const before = getCACertificates();
    setDefaultCACertificates([cert]);
    onTestFinished(() => setDefaultCACertificates(before));
  }
  const { port } = await listen(
    createServer({ key, cert }, (request, response) => response.end((request.socket as TLSSocket).servername)),
  );
  const egress = egressWith({
    resolve: () => Promise.resolve(["93.184.215.14"]),
    dial: (_address, _port, signal) => systemDial("127.0.0.1", port, signal),
  });
  return (url: string) => egress.request({ url, method: "GET" }).then(textOf);
}

test("a certificate is checked against the name in the URL", async () => {
  const get = await setUp({ trusted: true });
  expect(await get("https://api.example.com/")).toBe("api.example.com");
  await expect(get("https://other.example.com/")).rejects.toThrow("ERR_TLS_CERT_ALTNAME_INVALID");
  await expect(get("https://93.184.215.14/")).rejects.toThrow("ERR_TLS_CERT_ALTNAME_INVALID");
});

test("an unknown authority is an error that says how to trust it", async () => {
  const get = await setUp({ trusted: false });
  await expect(get("https://api.example.com/")).rejects.toMatchObject({
    code: "unreachable",
    message: expect.stringMatching(/SELF_SIGNED.*REMIT_EGRESS_CA/),
  });
});
