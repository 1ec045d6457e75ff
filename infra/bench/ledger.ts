import { randomUUID } from "node:crypto";
import { assumeTenant } from "@remit/db";
import postgres from "postgres";
import { transact } from "../../packages/services/src/operation/transact.ts";
import type { Reading } from "./figure.ts";
import { openBench } from "./install.ts";
import { inTurns, median, rateOf } from "./sampling.ts";

const WRITERS = 32;
const RATE = { rounds: 5, ms: 2000 };
const OUTPUT = "ok 1 - adds the price of each item\n".repeat(6);

const payloadOf = () => ({ call_id: randomUUID(), reported_by: "sandbox", is_error: false, output: OUTPUT }) as const;

/** Each writer waits for its event's commit before it makes the next. */
export async function benchLedger(): Promise<Reading[]> {
  await using bench = await openBench();
  const { platform, adminUrl } = bench.install;
  const tenant = assumeTenant((await bench.client.call("getViewer", {})).organisation.id);
  await using sql = postgres(adminUrl, { max: WRITERS });
  await sql`create table plain (id bigint generated always as identity primary key, stream uuid, payload text)`;

  const streams = Array.from({ length: WRITERS }, () => randomUUID());
  const chained = streams.map((id) => {
    const principal = { tenant, actor: { kind: "run", id } } as const;
    return () =>
      transact(platform, principal, async ({ record }) =>
        record({ id }, { type: "tool.result", payload: payloadOf() }),
      );
  });
  const plain = streams.map(
    (id) => () => sql`insert into plain (stream, payload) values (${id}, ${JSON.stringify(payloadOf())})`,
  );
  const sides = { remit: () => rateOf(chained, RATE.ms), baseline: () => rateOf(plain, RATE.ms) };
  await inTurns(1, sides);
  const { remit, baseline } = await inTurns(RATE.rounds, sides);
  const name = "Ledger events a second, 32 writers";
  return [{ name, unit: "/s", remit: median(remit), baseline: median(baseline), target: 0.75 }];
}
