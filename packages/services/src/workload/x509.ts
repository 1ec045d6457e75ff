// The library below cannot load without it.
import "reflect-metadata";
import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import * as x509 from "@peculiar/x509";
import { type Authority, CERTIFICATE_MS } from "../secrets/authority.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
/** A node's clock may be behind ours. */
const SKEW_MS = 5 * 60_000;

export interface Subject {
  id: string;
  publicKey: KeyObject;
  /** A certificate serves for one end of a connection only. */
  usage: "clientAuth" | "serverAuth";
}

const spkiOf = (key: KeyObject): x509.PublicKey => new x509.PublicKey(key.export({ type: "spki", format: "der" }));

/** Gives a certificate and its authority's own, as PEM. */
export async function signCertificate(
  { number, key, createdAt, expiresAt }: Authority,
  { id, publicKey, usage }: Subject,
  now: number,
): Promise<{ cert: string; authority: string }> {
  const authorityKey = spkiOf(createPublicKey(key));
  const issued = {
    issuer: `CN=Remit authority ${number}`,
    signingKey: createPrivateKey(key).toCryptoKey(ALGORITHM, false, ["sign"]) as CryptoKey,
    signingAlgorithm: ALGORITHM,
  };
  // Each process makes its own copy. They have one name and one key, so any of them verifies the same certificates.
  const authority = await x509.X509CertificateGenerator.create({
    ...issued,
    subject: issued.issuer,
    publicKey: authorityKey,
    notBefore: new Date(createdAt.getTime() - CERTIFICATE_MS),
    notAfter: expiresAt,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKey),
    ],
  });
  const leaf = await x509.X509CertificateGenerator.create({
    ...issued,
    subject: "O=Remit",
    publicKey: spkiOf(publicKey),
    notBefore: new Date(now - SKEW_MS),
    notAfter: new Date(Math.min(now - SKEW_MS + CERTIFICATE_MS, expiresAt.getTime())),
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage[usage]]),
      new x509.SubjectAlternativeNameExtension([{ type: "url", value: id }]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKey),
    ],
  });
  return { cert: leaf.toString("pem"), authority: authority.toString("pem") };
}
