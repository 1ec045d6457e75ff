import { connect } from "node:net";
import { createEgress, type EgressOptions } from "@remit/egress";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { companyProxy } from "../../../packages/egress/test/support.ts";
import { addressOf } from "../src/source/gitmodules.ts";
import { createFixture } from "./source-support.ts";

const PUBLIC = "93.184.215.14";
const host = await startGitHost();
afterAll(() => host.close());
const port = Number(new URL(host.url).port);
const head = host.addRepository("acme/shop", undefined, { private: false }).branches().main;

async function fetchBy(options: EgressOptions, scheme = "https") {
  const egress = createEgress({ resolve: () => Promise.resolve([PUBLIC]), ...options });
  onTestFinished(() => egress.close());
  const origin = { kind: "url", url: `${scheme}://git.example.com/acme/shop.git` } as const;
  return (await (await createFixture()).fetch({ origin, egress })).commit;
}

test("a public address is fetched only over https, at the address that was checked, and with a trusted certificate", async () => {
  const dialled: string[] = [];
  function dial(address: string) {
    dialled.push(address);
    return Promise.resolve(connect(port, "127.0.0.1"));
  }
  await expect(fetchBy({ dial, caFile: host.caFile }, "http")).rejects.toThrow("https");
  expect(dialled).toEqual([]);
  await expect(fetchBy({ dial })).rejects.toThrow(/certificate/i);
  expect(await fetchBy({ dial, caFile: host.caFile })).toBe(head);
  expect(new Set(dialled)).toEqual(new Set([PUBLIC]));
});

test("git goes through the operator's upstream proxy", async () => {
  const proxy = await companyProxy(port);
  const dial = (address: string) =>
    address === "127.0.0.1" ? Promise.resolve(connect(proxy.port, address)) : Promise.reject(new Error("direct"));
  expect(await fetchBy({ dial, caFile: host.caFile, proxy: { url: `http://127.0.0.1:${proxy.port}` } })).toBe(head);
  expect(proxy.asked).toContain(`${PUBLIC}:443`);
});

test.each([
  ["../library.git", "https://git.example.com/acme/library.git"],
  ["./library", "https://git.example.com/acme/shop.git/library"],
  ["git@code.example.com:acme/library.git", "https://code.example.com/acme/library.git"],
  ["ssh://git@code.example.com/acme/library.git", "https://code.example.com/acme/library.git"],
  ["https://user@git.example.com/acme/library.git", null],
  ["git://git.example.com/acme/library.git", null],
  ["ext::sh -c true", null],
  ["/srv/library.git", null],
])("a submodule at %s is fetched from %s", (url, address) => {
  expect(addressOf(url, "https://git.example.com/acme/shop.git")).toBe(address);
});
