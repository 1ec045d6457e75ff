import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { rootCertificates } from "node:tls";
import { inspect, promisify } from "node:util";
import { expect, test } from "vitest";
import { systemDial } from "../src/dial.ts";
import { createEgress, type EgressOptions, type UpstreamOptions } from "../src/index.ts";
import { certificateFor, companyProxy, egressWith, listen, offline, textOf } from "./support.ts";

const NAMES: Record<string, string[]> = {
  "api.example.com": ["93.184.215.14"],
  "six.example.com": ["2606:2800::1"],
  "git.corp.example.com": ["10.1.0.5"],
  "notcorp.example.com": ["10.1.0.6"],
  "proxy.example.com": ["10.1.0.9"],
};
const resolve = async (host: string) => NAMES[host] ?? [];
const PASSWORD = ["p@ss", "wörd"].join(":");
const signedIn = (url: string, password = PASSWORD) => url.replace("//", `//remit:${encodeURIComponent(password)}@`);

async function setUp({
  secure = false,
  answer = "",
  ...given
}: Partial<UpstreamOptions> & { secure?: boolean; answer?: string } = {}) {
  const { file, ...identity } = certificateFor("DNS:*.example.com", "IP:127.0.0.1");
  const site = await listen(createServer(identity, ({ headers }, response) => response.end(JSON.stringify(headers))));
  const server = secure ? createServer(identity) : undefined;
  const proxy = await companyProxy(site.port, { server, answer, credentials: `remit:${PASSWORD}` });
  const url = `${secure ? "https" : "http"}://127.0.0.1:${proxy.port}`;
  const open = (options: EgressOptions = {}) =>
    egressWith({
      resolve,
      dial: (host, port, signal) =>
        host === "127.0.0.1" ? systemDial(host, port, signal) : Promise.reject(new Error("direct")),
      caFile: file,
      proxy: { url: signedIn(url), ...given },
      ...options,
    });
  const get = (address: string, options?: EgressOptions) =>
    open(options).request({ url: address, method: "GET" }).then(textOf);
  return { open, get, url, site, asked: proxy.asked };
}

test.each([false, true])(
  "the proxy (TLS: %s) is asked for the checked address, and alone gets its password",
  async (secure) => {
    const { get, asked } = await setUp({ secure });
    const headers = JSON.parse(await get("https://api.example.com/"));
    expect(headers.host).toBe("api.example.com");
    expect(headers).not.toHaveProperty("proxy-authorization");
    await get("https://six.example.com:8443/");
    await expect(get("https://git.corp.example.com/")).rejects.toThrow("private address");
    await expect(get("https://unknown.example.com/")).rejects.toMatchObject({ code: "unresolved" });
    expect(asked).toEqual(["93.184.215.14:443", "[2606:2800::1]:8443"]);
  },
);

test("neither the proxy nor a site behind it is trusted without its authority", async () => {
  const tls = await setUp({ secure: true });
  await expect(tls.get("https://api.example.com/", { caFile: undefined })).rejects.toThrow(
    /upstream proxy.*SELF_SIGNED/,
  );
  expect(tls.asked).toEqual([]);
  await expect((await setUp()).get("https://api.example.com/", { caFile: undefined })).rejects.toThrow("No TLS");
});

test("a wrong password is an error that names the setting, and not the password that the proxy quotes", async () => {
  const { get, url } = await setUp();
  const error = await get("https://api.example.com/", { proxy: { url: signedIn(url, "mistaken") } }).catch(
    (thrown) => thrown,
  );
  expect(error).toMatchObject({ code: "refused", message: expect.stringMatching(/407.*REMIT_EGRESS_PROXY/) });
  expect(inspect(error)).not.toMatch(new RegExp(`mistaken|${btoa("remit:mistaken")}`));
});

test.each([
  ["HTTP/1.1 403 No\r\n\r\n", "refused"],
  ["HTTP/1.1 502 Down\r\n\r\n", "unreachable"],
  ["HTTP/1.1 302 Sign in\r\nLocation: /\r\n\r\n", "unreachable"],
  ["not HTTP", "unreachable"],
])("the proxy's answer %j is %s", async (answer, code) => {
  const connecting = (await setUp({ answer })).open().connect({ host: "api.example.com", port: 443, secure: true });
  await expect(connecting).rejects.toMatchObject({ code, message: expect.stringContaining("upstream proxy") });
});

test("a greeting that arrives with the proxy's answer is not lost", async () => {
  const { open } = await setUp({ answer: "HTTP/1.1 200 OK\r\n\r\n220 ready\r\n" });
  expect(await text(await open().connect({ host: "api.example.com", port: 465, secure: true }))).toBe("220 ready\r\n");
});

test("a proxy that takes only names gets those that passed the check", async () => {
  const { get, asked } = await setUp({ connectTo: "name" });
  await get("https://api.example.com/");
  await expect(get("https://git.corp.example.com/")).rejects.toThrow("private address");
  await expect(get("https://unknown.example.com/")).rejects.toMatchObject({ code: "unresolved" });
  expect(asked).toEqual(["api.example.com:443"]);
});

test("where only the proxy resolves outside names, all that can still be checked is", async () => {
  const { get, asked } = await setUp({ connectTo: "unchecked", bypass: "inside.example.com" });
  await get("https://unknown.example.com/");
  const ownServices = [{ host: "vault.example.com", port: 443 }];
  for (const host of [
    "git.corp.example.com",
    "10.0.0.1",
    "intranet",
    "a.localhost",
    "db.internal.",
    "vault.example.com",
  ]) {
    await expect(get(`https://${host}/`, { ownServices })).rejects.toMatchObject({ code: "refused" });
  }
  await expect(get("http://unknown.example.com/")).rejects.toThrow("not encrypted");
  await expect(get("https://a.inside.example.com/")).rejects.toMatchObject({ code: "unresolved" });
  expect(asked).toEqual(["unknown.example.com:443"]);
});

test("loopback and the bypass list go direct, under the same rules, and the proxy itself is out of reach", async () => {
  const proxy = { url: "http://proxy.example.com:3128", bypass: " .Corp.example.com, 10.2.0.0/16:443,192.168.0.0/16" };
  const { failure, dialled } = offline({ resolve, proxy, allow: "10.0.0.0/8,127.0.0.1/32" });
  for (const host of ["git.corp.example.com", "10.2.0.1", "127.0.0.1", "notcorp.example.com", "10.2.0.1:444"]) {
    await failure(`https://${host}/`);
  }
  expect((await failure("https://192.168.0.1/")).code).toBe("refused");
  expect((await failure("https://10.1.0.9:3128/")).message).toContain("Remit's own");
  expect(dialled).toEqual([
    "10.1.0.5 443",
    "10.2.0.1 443",
    "127.0.0.1 443",
    "proxy.example.com 3128",
    "proxy.example.com 3128",
  ]);
});

test("git goes through the proxy, and is lent the authorities for as long as it runs", async () => {
  const { open, asked } = await setUp();
  const lent = await open().withProxy("https://api.example.com/a.git", async ({ url, caFile = "" }) => {
    const env = {
      PATH: process.env.PATH,
      https_proxy: url,
      GIT_SSL_CAINFO: caFile,
      GIT_HTTP_PROXY_AUTHMETHOD: "basic",
    };
    // The site is no repository, which git can learn only once it has trusted it.
    const listing = promisify(execFile)("git", ["ls-remote", "https://api.example.com/a.git"], { env, cwd: "/" });
    expect(await listing.catch((error) => error)).toMatchObject({ stderr: expect.not.stringMatching(/certificate/i) });
    expect(readFileSync(caFile, "utf8")).toContain(rootCertificates[0]);
    return caFile;
  });
  expect(new Set(asked)).toEqual(new Set(["93.184.215.14:443"]));
  expect(existsSync(lent)).toBe(false);
});

test.each([
  "socks5://proxy.example.com",
  "proxy.example.com:3128",
  "http://proxy.example.com/proxy.pac",
  "http://me:%zz@proxy.example.com",
])("the proxy %s is an error that does not quote it", (url) => {
  expect(() => createEgress({ proxy: { url } })).toThrow(/^REMIT_EGRESS_PROXY is not an address such as \S+ [^@]*$/);
});

test.each(["*", "10.0.0.1", "example.com:443", "10.0.0.0/33"])("the bypass %s is an error that quotes it", (bypass) => {
  const proxy = { url: "http://proxy.example.com", bypass };
  expect(() => createEgress({ proxy })).toThrow(`REMIT_EGRESS_PROXY_BYPASS has the entry "${bypass}"`);
});

test("a file of authorities is read as Windows saves it, and a faulty one is an error at once", async () => {
  const { file: caFile, key, cert } = certificateFor("IP:127.0.0.1");
  const { port, allow } = await listen(createServer({ key, cert }, (_, response) => response.end("hello")));
  writeFileSync(caFile, `\uFEFF${rootCertificates[0]}\n# ours\n${cert}`.replaceAll("\n", "\r\n"));
  const reply = await egressWith({ allow, caFile }).request({ url: `https://127.0.0.1:${port}`, method: "GET" });
  expect(await textOf(reply)).toBe("hello");

  writeFileSync(caFile, cert + cert.slice(0, 200));
  expect(() => createEgress({ caFile })).toThrow("damaged certificate, number 2");
  writeFileSync(caFile, key);
  expect(() => createEgress({ caFile })).toThrow("holds no certificate");
  expect(() => createEgress({ caFile: `${caFile}.none` })).toThrow(/REMIT_EGRESS_CA names .*ENOENT/);
});
