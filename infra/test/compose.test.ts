import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { readSettings } from "@remit/services/start";
import { expect, test } from "vitest";
import { folderWith } from "../../apps/cli/test/support/command.ts";

const PASSWORDS = Object.fromEntries(
  ["POSTGRES", "APP", "AUTH", "VALKEY"].map((name) => [`${name}_PASSWORD`, randomBytes(16).toString("hex")]),
);
const REQUIRED = { ...PASSWORDS, DOCKER_GID: "998" };
const SERVERS = ["web", "gateway", "worker"];

/** A copy, so that no `.env` of the checkout's is read. */
async function servicesWith(variables: Record<string, string>, files: Record<string, string> = {}) {
  const cwd = folderWith({ "compose.yaml": readFileSync(join(import.meta.dirname, "../compose.yaml")), ...files });
  const env = { PATH: process.env.PATH, HOME: cwd, DOCKER_HOST: `unix://${cwd}/none`, ...variables };
  const args = ["--profile=operator", "config", "--format=json"];
  const { stdout, stderr } = await promisify(execFile)("docker-compose", args, { cwd, env });
  expect(stderr).toBe("");
  return JSON.parse(stdout).services;
}

const holding = (services: object, text: string) =>
  Object.entries(services).flatMap(([name, service]) => (JSON.stringify(service).includes(text) ? [name] : []));

test.each(Object.keys(REQUIRED))("%s has no default", async (name) => {
  await expect(servicesWith({ ...REQUIRED, [name]: "" })).rejects.toThrow(`${name} is missing a value`);
});

test("each container holds only the logins that it uses, and the worker alone reaches Docker", async () => {
  const services = await servicesWith(REQUIRED, { "remit.env": "REMIT_SMTP_URL=smtp://mail.example.com\n" });
  expect(holding(services, PASSWORDS.POSTGRES_PASSWORD!)).toEqual(["migrate", "operator", "postgres"]);
  expect(holding(services, PASSWORDS.AUTH_PASSWORD!)).toEqual(["migrate", "operator", "web"]);
  expect(holding(services, "mail.example.com")).toEqual(["migrate", "operator", "web", "worker"]);
  expect(holding(services, "docker.sock")).toEqual(["worker"]);
  expect(holding(services, '"published"')).toEqual(["web"]);
  expect(services.web.ports).toMatchObject([{ host_ip: "127.0.0.1", published: "4700" }]);
});

test("each server's settings are valid, and its health check and its time to stop agree with them", async () => {
  const services = await servicesWith({ ...REQUIRED, REMIT_DRAIN_SECONDS: "10", REMIT_PORT: "4800" });
  for (const name of SERVERS) {
    const { environment, healthcheck, stop_grace_period } = services[name];
    const { ops, ...settings } = readSettings({ REMIT_DATA_DIR: "/var/lib/remit/data", ...environment });
    expect(settings).toMatchObject({ sandbox: "docker", drainSeconds: 10, publicUrl: "http://127.0.0.1:4800" });
    expect(healthcheck.test.at(-1)).toBe(`http://127.0.0.1:${ops!.ports[name as "web"]}/readyz`);
    expect(stop_grace_period).toBe(name === "worker" ? "40s" : "15s");
  }
});
