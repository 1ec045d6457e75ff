import { unescape } from "node:querystring";
import type { ProvisionOptions } from "@remit/db";

// The launcher derives every role's password from a file in the data folder. A deployment's servers all mount that folder,
// so there the operator chooses the servers' passwords, and the owner's comes from the administrator's.

export const isDeployed = (): boolean => Boolean(process.env.REMIT_APP_DATABASE_URL);

function addressIn(name: string): URL {
  const url = URL.parse(process.env[name]?.trim() ?? "");
  if (url && /^postgres(ql)?:$/.test(url.protocol) && url.pathname.length > 1) return url;
  throw new Error(`${name} is not an address such as postgres://ROLE:PASSWORD@HOST/DATABASE.`);
}

export function requireSettings(...names: string[]): void {
  const missing = names.filter((name) => !process.env[name]?.trim());
  if (missing.length > 0) {
    const list = new Intl.ListFormat("en-GB").format(missing);
    throw new Error(`This command needs ${list}. docs/deploying.md says what each command is given.`);
  }
  for (const name of names) if (name.endsWith("DATABASE_URL")) addressIn(name);
}

export function ownerSecret(): string {
  requireSettings("DATABASE_URL");
  const { password } = addressIn("DATABASE_URL");
  if (password) return unescape(password);
  throw new Error("DATABASE_URL needs a password, since that of the schema's owner is derived from it.");
}

function passwordOf(login: "app" | "auth"): string {
  const name = `REMIT_${login.toUpperCase()}_DATABASE_URL`;
  const [{ username, password, pathname }, database] = [addressIn(name), addressIn("DATABASE_URL").pathname.slice(1)];
  if (username !== `${database}_${login}` || pathname !== `/${database}`) {
    throw new Error(`${name} must name the role ${database}_${login} and the database ${database}.`);
  }
  if (/^[\w.-]{16,}$/.test(password)) return password;
  throw new Error(`The password in ${name} must be 16 or more letters, digits, dots, dashes or underscores.`);
}

/** For the commands that make the roles. */
export function deployedLogins(): Pick<ProvisionOptions, "password" | "chosen"> {
  requireSettings("REMIT_DATA_DIR", "DATABASE_URL", "REMIT_APP_DATABASE_URL", "REMIT_AUTH_DATABASE_URL", "REDIS_URL");
  const [password, app, auth] = [ownerSecret(), passwordOf("app"), passwordOf("auth")];
  if (new Set([password, app, auth]).size === 3) return { password, chosen: { app, auth } };
  throw new Error("Two of the database's roles have the same password, so one could act as the other. Change one.");
}
