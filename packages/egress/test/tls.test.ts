import { execFileSync } from "node:child_process";
import { createServer } from "node:https";
import { getCACertificates, setDefaultCACertificates, type TLSSocket } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { systemDial } from "../src/connect.ts";
import { egressWith, listen, textOf } from "./support.ts";

async function setUp({ trusted }: { trusted: boolean }) {
  const make =
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test " +
    "-addext subjectAltName=DNS:api.example.com -keyout -";
  const pem = execFileSync("sh", ["-c", make], { encoding: "utf8", stdio: "pipe" });
  const cert = pem.slice(pem.indexOf("-----BEGIN CERTIFICATE"));
  if (trusted) {
    const before = getCACertificates();
    setDefaultCACertificates([cert]);
    onTestFinished(() => setDefaultCACertificates(before));
  }
  const { port } = await listen(
    createServer({ key: pem, cert }, (request, response) => response.end((request.socket as TLSSocket).servername)),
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
    message: expect.stringMatching(/SELF_SIGNED.*NODE_EXTRA_CA_CERTS/),
  });
});
