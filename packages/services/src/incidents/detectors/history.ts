import { type Detector, DETECTORS } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { runs, type TenantDb } from "@remit/db";
import { and, desc, eq, isNull } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { type RunRow, workedMs } from "../../runs/rows.ts";
import type { Detection } from "../open.ts";
import { thresholdOf } from "../settings.ts";

const RUNS = { least: 10, most: 50 };

type Figures = Pick<RunRow, "costNanoUsd" | "toolCalls" | "activeMs">;

interface Measure {
  detector: Detector;
  of(run: Figures): number;
  /** Below this nothing is unusual, however small the agent's history. */
  floor: number;
  say(now: number, most: number, runs: number): string;
}

const MEASURES: Measure[] = [
  {
    detector: "unusual_spend",
    of: ({ costNanoUsd }) => costNanoUsd,
    floor: 5e9,
    say: (now, most, count) =>
      `The run spent ${formatUsd(now)}. The most that the agent's last ${count} spent was ${formatUsd(most)}.`,
  },
  {
    detector: "unusual_rate",
    // A run's first seconds would make any pace look wild.
    of: ({ toolCalls, activeMs }) => Math.round(toolCalls / Math.max(1, activeMs / 60_000)),
    floor: 100,
    say: (now, most, count) =>
      `The run made ${now} calls a minute. The most that the agent's last ${count} made was ${most}.`,
  },
];

/** Only runs that were started in the same way, so that a stranger's cheap runs cannot make a member's look unusual. */
function readHistory(db: TenantDb, { agentId, tier, triggerId }: RunRow): Promise<Figures[]> {
  const alike = and(eq(runs.tier, tier), triggerId ? eq(runs.triggerId, triggerId) : isNull(runs.triggerId));
  return db
    .select({ costNanoUsd: runs.costNanoUsd, toolCalls: runs.toolCalls, activeMs: runs.activeMs })
    .from(runs)
    .where(and(eq(runs.agentId, agentId), eq(runs.status, "completed"), alike))
    .orderBy(desc(runs.createdAt))
    .limit(RUNS.most);
}

/** A run that makes calls very quickly is compared with what was read a few seconds ago. */
const histories = new LRUCache<string, Figures[]>({ max: 1000, ttl: 5000 });

async function historyOf(db: TenantDb, run: RunRow, isQuick: boolean): Promise<Figures[]> {
  const known = histories.get(run.id);
  if (known) return known;
  const history = await readHistory(db, run);
  if (isQuick) histories.set(run.id, history);
  return history;
}

export async function farFromHistory(db: TenantDb, run: RunRow): Promise<Detection[]> {
  const now = { ...run, activeMs: workedMs(run) };
  const high = MEASURES.filter((measure) => measure.of(now) >= measure.floor);
  const isQuick = high.some(({ detector }) => detector === "unusual_rate");
  const history = high.length > 0 ? await historyOf(db, run, isQuick) : [];
  if (history.length < RUNS.least) return [];
  const found: Detection[] = [];
  for (const measure of high) {
    const { detector } = measure;
    const most = Math.max(...history.map((earlier) => measure.of(earlier)));
    const times = measure.of(now) / Math.max(most, 1);
    if (times > (DETECTORS[detector].threshold?.min ?? 0) && times > (await thresholdOf(db, detector))) {
      found.push({ detector, run, detail: measure.say(measure.of(now), most, history.length) });
    }
  }
  return found;
}
