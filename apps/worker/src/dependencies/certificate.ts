// The library below cannot load without it.
import "reflect-metadata";
import { KeyObject } from "node:crypto";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
/** A run can wait for several approvals of a week each. */
const VALID_DAYS = 365;

/**
 * A certificate for these hosts, and the authority that vouches for it. Only one sandbox is told to trust that
 * authority, and its key is dropped here, so it can vouch for nothing else.
 */
export async function certifyHosts(
  hosts: readonly string[],
): Promise<{ authority: string; key: string; cert: string }> {
  const newKeys = (): Promise<CryptoKeyPair> => crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const [keys, leafKeys] = await Promise.all([newKeys(), newKeys()]);
  const common = {
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + VALID_DAYS * DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
  const authority = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: "CN=Remit sandbox authority",
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  // Behind a proxy, npm checks the certificate of an address as if it were for localhost.
  const names = [...new Set([...hosts, "localhost"])].map((value) => ({
    type: isIP(value) === 0 ? ("dns" as const) : ("ip" as const),
    value,
  }));
  const leaf = await x509.X509CertificateGenerator.create({
    ...common,
    subject: "CN=Remit sandbox relay",
    issuer: authority.subject,
    publicKey: leafKeys.publicKey,
    signingKey: keys.privateKey,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(names),
      await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = KeyObject.from(leafKeys.privateKey).export({ type: "pkcs8", format: "pem" }).toString();
  return { authority: authority.toString("pem"), key, cert: leaf.toString("pem") };
}
