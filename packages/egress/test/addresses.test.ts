import { networkInterfaces } from "node:os";
import { expect, test, vi } from "vitest";
import { createEgress } from "../src/index.ts";
import { offline } from "./support.ts";

vi.mock("node:os", () => ({ networkInterfaces: vi.fn(() => ({ eth0: [{ address: "10.9.8.7" }] })) }));

const EVERYTHING = "0.0.0.0/0,::/0";
const resolveTo =
  (...addresses: string[]) =>
  () =>
    Promise.resolve(addresses);
const each = (groups: Record<string, string>) =>
  Object.entries(groups).flatMap(([kind, hosts]) => hosts.split(" ").map((host) => [host, kind]));

const OPENABLE = each({
  loopback: "127.0.0.1 127.9.9.9 127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. ①②⑦.0.0.1 [::1] [::ffff:127.0.0.1]",
  private: "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 [fc00::1] [fd12::1] [::ffff:a00:1]",
  reserved:
    "192.0.2.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 [2001:db8::1] [fec0::1] [ff02::1] [4000::1] [3fff::1] [100::1] [2001:2::1] 192.0.0.8 192.88.99.1",
});

const NEVER = each({
  metadata:
    "169.254.169.254 2852039166 [::ffff:169.254.169.254] 100.100.100.200 168.63.129.16 192.0.0.192 [fd00:ec2::254] [fd00:42::42] [fd00:a9fe:a9fe::1]",
  "link-local": "169.254.170.2 [fe80::1]",
  unspecified: "0.0.0.0 0 0.1.2.3 [::] [::ffff:0.0.0.0]",
  translated:
    "[64:ff9b::10.0.0.1] [64:ff9b::a9fe:a9fe] [64:ff9b:1::1] [2002:7f00:1::] [2001:0:1::1] [::127.0.0.1] " +
    "[::ffff:0:10.0.0.1] [2600::5efe:10.0.0.1]",
});

test.each(OPENABLE)("%s is refused as %s until the operator opens it", async (host, kind) => {
  const shut = offline();
  const error = await shut.failure(`https://${host}/`);
  expect(error).toMatchObject({ name: "EgressError", code: "refused" });
  expect(error.message).toMatch(new RegExp(`${kind} address.*REMIT_EGRESS_ALLOW`));
  expect(shut.dialled).toEqual([]);
  expect((await offline({ allow: EVERYTHING }).failure(`https://${host}/`)).code).toBe("unreachable");
});

test.each(NEVER)("%s is refused as %s even when every range is opened", async (host, kind) => {
  const { failure, dialled } = offline({ allow: EVERYTHING });
  expect(await failure(`https://${host}/`)).toMatchObject({ code: "refused", message: expect.stringContaining(kind) });
  expect(dialled).toEqual([]);
});

test.each(["93.184.215.14", "172.32.0.1", "2606:2800::1", "64:ff9b::5db8:d70e"])(
  "a name at the public address %s is dialled by that address",
  async (address) => {
    const { failure, dialled } = offline({ resolve: resolveTo(address) });
    expect((await failure("https://example.com/")).code).toBe("unreachable");
    expect(dialled).toEqual([`${address} 443`]);
  },
);

test.each(["10.0.0.1", "::ffff:10.0.0.1", "::93.184.215.14", "fe80::1%eth0", "010.0.0.1", "example.org"])(
  "one bad answer (%s) refuses the name, and is not disclosed",
  async (bad) => {
    const { failure, dialled } = offline({ resolve: resolveTo("93.184.215.14", bad) });
    const error = await failure("https://example.com/");
    expect(error.code).toBe("refused");
    expect(error.message).not.toContain(bad);
    expect(dialled).toEqual([]);
  },
);

test("a name that changes its answer is checked again at each connection", async () => {
  const answers = ["93.184.215.14", "10.0.0.1"];
  const { failure, dialled } = offline({ resolve: () => Promise.resolve(answers.splice(0, 1)) });
  expect((await failure("https://example.com/")).code).toBe("unreachable");
  expect((await failure("https://example.com/")).code).toBe("refused");
  expect(dialled).toEqual(["93.184.215.14 443"]);
});

test("a name with no address is unresolved", async () => {
  expect(await offline().failure("https://example.com/")).toMatchObject({
    code: "unresolved",
    message: expect.stringContaining("ENOTFOUND"),
  });
  expect((await offline({ resolve: resolveTo() }).failure("https://example.com/")).code).toBe("unresolved");
});

test("plain http goes only to an opened address", async () => {
  const resolve = resolveTo("93.184.215.14");
  expect((await offline({ resolve }).failure("http://example.com/")).message).toContain("Use https://");
  const opened = offline({ resolve, allow: "93.184.215.0/24:80" });
  await opened.failure("http://example.com/");
  expect(opened.dialled).toEqual(["93.184.215.14 80"]);
});

test("an opening covers only its range and its port", async () => {
  const { failure, dialled } = offline({ allow: " 10.1.0.0/16:8443 , fd12::/64:443, 10.3.0.0/24," });
  for (const host of ["10.1.2.3:8443", "10.1.2.3", "10.2.0.1:8443", "[fd12::1]", "[fd12::1]:1", "10.3.0.9:7"]) {
    await failure(`https://${host}/`);
  }
  expect(dialled).toEqual(["10.1.2.3 8443", "fd12::1 443", "10.3.0.9 7"]);
});

test("Remit's own ports are refused on loopback and on this host's addresses, and only there", async () => {
  const { failure, dialled } = offline({ allow: EVERYTHING, ownPorts: [5432] });
  for (const host of ["127.0.0.1", "127.3.2.1", "[::1]", "[::ffff:127.0.0.1]", "10.9.8.7", "[::ffff:10.9.8.7]"]) {
    expect((await failure(`http://${host}:5432/`)).message).toContain("Remit's own");
  }
  await failure("http://10.9.8.6:5432/");
  await failure("http://127.0.0.1:5433/");
  expect(dialled).toEqual(["10.9.8.6 5432", "127.0.0.1 5433"]);
});

test("a store on another host is refused by any name or spelling, and its neighbours are not", async () => {
  const names: Record<string, string[]> = {
    "db.example.com": ["10.1.0.5", "93.184.215.9"],
    "alias.example.com": ["10.1.0.5"],
  };
  const ownServices = [{ host: "db.example.com", port: 5432 }];
  const { failure, dialled } = offline({ allow: EVERYTHING, ownServices, resolve: async (host) => names[host] ?? [] });
  for (const host of ["db.example.com", "alias.example.com", "10.1.0.5", "[::ffff:a01:5]", "[64:ff9b::93.184.215.9]"]) {
    expect((await failure(`https://${host}:5432/`)).message).toContain("Remit's own");
  }
  await failure("https://10.1.0.6:5432/");
  await failure("https://10.1.0.5:443/");
  names["db.example.com"] = ["10.1.0.6"];
  expect((await failure("https://10.1.0.6:5432/")).code).toBe("refused");
  names["db.example.com"] = [];
  expect((await failure("https://10.1.0.6:5432/")).message).toContain("cannot be told apart");
  expect(dialled).toEqual(["10.1.0.6 5432", "10.1.0.5 443"]);
});

test("a service on this host is refused at each of the host's addresses, and a shared one only by name", async () => {
  const ownServices = [
    { host: "127.0.0.1", port: 8200 },
    { host: "remit.example.com", port: 443, shared: true },
  ];
  const { failure, dialled } = offline({ allow: EVERYTHING, ownServices, resolve: resolveTo("10.1.0.5") });
  for (const host of ["127.0.0.2:8200", "[::1]:8200", "10.9.8.7:8200", "REMIT.example.com."]) {
    expect((await failure(`https://${host}/`)).message).toContain("Remit's own");
  }
  await failure("https://git.example.com/");
  expect(dialled).toEqual(["10.1.0.5 443"]);
});

test.each([...OPENABLE, ...NEVER].filter(([host]) => !host?.includes("①")))(
  "a raw connection to %s is refused as %s",
  async (host, kind) => {
    const { egress, dialled } = offline({ plainHttp: true });
    await expect(egress.connect({ host: String(host), port: 443, secure: true })).rejects.toThrow(kind);
    expect(dialled).toEqual([]);
  },
);

test("an own port is not dialled when this host's addresses cannot be listed", async () => {
  vi.mocked(networkInterfaces).mockImplementationOnce(() => {
    throw new Error("not permitted");
  });
  const { failure, dialled } = offline({ allow: EVERYTHING, ownPorts: [5432] });
  expect((await failure("http://10.9.8.7:5432/")).name).toBe("EgressError");
  expect(dialled).toEqual([]);
});

test.each(["file:///etc/passwd", "ftp://example.com/", "example.com", `https://me:${"hidden"}@example.com/`])(
  "%s is not a destination",
  async (url) => {
    const error = await offline({ resolve: resolveTo("93.184.215.14") }).failure(url);
    expect(error.code).toBe("refused");
    expect(error.message).not.toContain("hidden");
  },
);

test.each(
  "10.0.0.1 10.0.0.1:80 example.com/24 10/8 010.0.0.0/8 10.0.0.0/33 fd00::/129 10.0.0.0/8:0 10.0.0.0/8:65536 10.0.0.0/8: ::ffff:10.0.0.0/8 *".split(
    " ",
  ),
)("the opening %s is an error that quotes it", (entry) => {
  expect(() => createEgress({ allow: `10.0.0.0/8,${entry}` })).toThrow(`REMIT_EGRESS_ALLOW has the entry "${entry}"`);
});
