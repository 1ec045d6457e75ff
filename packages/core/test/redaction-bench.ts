import { globSync, readFileSync } from "node:fs";
import { createRedactor } from "../src/index.ts";

// Prints the processor time of redacting 1, 4 and 16 MiB of each text. A measurement, and no test: run it with node.

const BEGIN = `-----${"BEGIN"} PRIVATE KEY-----`;
const SECRET = "model".padEnd(50, "Zq8Xk3Vw");
const sources = globSync(`${import.meta.dirname}/../src/**/*.ts`).map((path) => readFileSync(path, "utf8"));

const TEXTS = {
  "source code": sources.join(""),
  "near-miss cards, with escapes": `%20${"4111 ".repeat(60)}`,
  "only escapes": "\\n%3A\x1B[m",
  "unfinished JWTs": "_eyJaaaaaaaaaa",
  "unfinished URLs": "://a:?password=",
  "BEGIN lines and digits": BEGIN + "111111:".repeat(70),
  "BEGIN lines as headers": `Comment: ${BEGIN}\n`,
  "a credential's beginning": `${btoa(SECRET).slice(0, 40)}\n`,
};

function cost(unit: string, mebibytes: number): number {
  const text = "".padEnd(mebibytes * 1024 ** 2, unit);
  const before = process.cpuUsage();
  createRedactor([SECRET]).text(text);
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

for (const [name, unit] of Object.entries(TEXTS)) {
  const best = (mebibytes: number) => Math.min(cost(unit, mebibytes), cost(unit, mebibytes));
  console.log(`${name}: ${[1, 4, 16].map(best).join(", ")} ms`);
}
