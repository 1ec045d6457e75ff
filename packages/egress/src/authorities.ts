import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getCACertificates } from "node:tls";
import { codeOf } from "./error.ts";

const BEGIN = "-----BEGIN CERTIFICATE-----";

function readCertificates(file: string, setting: string): string[] {
  const fault = (problem: string): Error =>
    new Error(`${setting} names ${file}, which ${problem}. Give it a file of PEM certificates, in UTF-8.`);
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    throw fault(`cannot be read (${codeOf(error)})`);
  }
  const blocks = text.split(BEGIN).slice(1);
  if (blocks.length === 0) throw fault("holds no certificate");
  // Node would pass over a damaged certificate in silence, and every one after it.
  return blocks.map((block, index) => {
    try {
      return new X509Certificate(Buffer.from(block.slice(0, block.indexOf("-----END")), "base64")).toString();
    } catch {
      throw fault(`has a damaged certificate, number ${index + 1}`);
    }
  });
}

function withUsual(added: string[]): string[] {
  return [...new Set([...getCACertificates("default"), ...getCACertificates("system"), ...added])];
}

/** Node's authorities, the system's and the file's, as PEM. With no file, Node's own choice stands. */
export function trustedAuthorities(file: string | undefined, setting = "REMIT_EGRESS_CA"): string[] | undefined {
  return file === undefined ? undefined : withUsual(readCertificates(file, setting));
}

/** Lends another program what this process trusts. With nothing private to add, that program's own choice stands. */
export async function withAuthoritiesFile<T>(
  authorities: string[] | undefined,
  use: (file: string | undefined) => Promise<T>,
): Promise<T> {
  if (!authorities && getCACertificates("extra").length === 0) return use(undefined);
  const folder = await mkdtemp(join(tmpdir(), "remit-authorities-"));
  try {
    const file = join(folder, "authorities.pem");
    await writeFile(file, `${(authorities ?? withUsual([])).join("\n")}\n`);
    return await use(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
