import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { isIP } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Authority {
  /** For REMIT_EGRESS_CA. */
  file: string;
  /** A server's key and certificate. */
  tls: { key: string; cert: string };
  remove(this: void): void;
}

/** A private authority, and a certificate from it. Some clients refuse a server whose certificate is its own authority. */
export function createAuthority(...hosts: string[]): Authority {
  const cwd = mkdtempSync(join(tmpdir(), "remit-authority-"));
  const make = (name: string, rest: string): unknown => {
    const common = `req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name}`;
    return execFileSync("openssl", `${common} -keyout ${name}.key -out ${name}.pem ${rest}`.split(" "), {
      cwd,
      stdio: "pipe",
    });
  };
  const names = hosts.map((host) => `${isIP(host) === 0 ? "DNS" : "IP"}:${host}`).join(",");
  const identified = "-addext subjectKeyIdentifier=hash";
  make("authority", `${identified} -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign`);
  make(
    "server",
    `-CA authority.pem -CAkey authority.key -addext authorityKeyIdentifier=keyid -addext subjectAltName=${names}`,
  );
  const read = (name: string): string => readFileSync(join(cwd, name), "utf8");
  return {
    file: join(cwd, "authority.pem"),
    tls: { key: read("server.key"), cert: read("server.pem") },
    remove: () => rmSync(cwd, { recursive: true, force: true }),
  };
}
