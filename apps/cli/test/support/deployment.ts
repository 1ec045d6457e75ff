import { randomBytes } from "node:crypto";
import { join } from "node:path";
import postgres from "postgres";
import { freePort } from "../../src/local/ports.ts";
import { folderWith } from "./command.ts";

const secret = () => randomBytes(16).toString("hex");

export async function query(url: string, text: string) {
  const sql = postgres(url, { max: 1 });
  return sql.unsafe(text).finally(() => sql.end());
}

/** An empty database and a data folder that is yet to be made, with what each kind of container is given. */
export async function newDeployment(settings: Record<string, string> = {}) {
  const [server, name] = [process.env.REMIT_TEST_DATABASE_URL!, `deployed_${randomBytes(4).toString("hex")}`];
  await query(server, `create database ${name}`);
  const urlWith = (parts: object) => Object.assign(new URL(server), { pathname: `/${name}`, ...parts }).href;
  const backEnd = {
    REMIT_DATA_DIR: join(folderWith(), "data"),
    REMIT_PORT: String(await freePort()),
    REMIT_APP_DATABASE_URL: urlWith({ username: `${name}_app`, password: secret() }),
    REDIS_URL: process.env.REMIT_TEST_REDIS_URL!,
    REMIT_ADVISORY_REGISTRY: "off",
    ...settings,
  };
  const web = { ...backEnd, REMIT_AUTH_DATABASE_URL: urlWith({ username: `${name}_auth`, password: secret() }) };
  return { gateway: backEnd, worker: backEnd, web, admin: { ...web, DATABASE_URL: urlWith({}) } };
}

export type Deployment = Awaited<ReturnType<typeof newDeployment>>;
