import type { FrozenPolicy, GateFacts, Judgement, Replay, ReplayedCall, Verdict } from "@remit/contracts";
import type { Call } from "../actions/tools.ts";
import { sum } from "../figures.ts";
import { judgeCall } from "./judge.ts";
import { RANK } from "./ruling.ts";

/** A call as the ledger has it, with the policies that would judge it today. */
export interface RecordedCall extends Call {
  runId: string;
  callId: string;
  /** False when redaction or the cap changed the input. */
  exact: boolean;
  facts: Pick<GateFacts, "tier" | "tainted" | "read_only" | "autonomous">;
  verdict: Verdict;
  published: readonly FrozenPolicy[];
}

export interface Replayer {
  add(call: RecordedCall, drafted: readonly FrozenPolicy[]): void;
  result(): Pick<Replay, "runs" | "calls" | "loosened" | "tightened" | "changes">;
}

const MOST_CHANGES = 200;

/** Below zero when the draft is looser than what is published. */
function direction({ draft, published }: Pick<ReplayedCall, "draft" | "published">): number {
  return Math.sign(RANK[draft] - RANK[published]);
}

function targets({ actions }: Judgement): string[] {
  return actions.map(({ kind, target }) => `${kind} ${target}`);
}

/** Takes calls newest first. Those that do the same things, such as edits of one file, are counted together. */
export function createReplayer(): Replayer {
  const groups = new Map<string, ReplayedCall>();
  const runs = new Set<string>();
  let calls = 0;
  return {
    add(call, drafted) {
      calls++;
      runs.add(call.runId);
      const judgement = judgeCall(drafted, call, call.facts);
      const { verdict: draft, reason, rule, actions } = judgement;
      const verdicts = {
        recorded: call.verdict,
        published: judgeCall(call.published, call, call.facts).verdict,
        draft,
      };
      if (draft === verdicts.recorded && draft === verdicts.published) return;
      const { tool, input, runId: run_id, callId: call_id, exact } = call;
      const key = JSON.stringify([tool, verdicts, exact, targets(judgement)]);
      const group = groups.get(key) ?? {
        tool,
        input,
        run_id,
        call_id,
        count: 0,
        ...verdicts,
        reason,
        rule,
        actions,
        approximate: !exact,
      };
      group.count++;
      groups.set(key, group);
    },
    result() {
      const all = [...groups.values()].sort((a, b) => b.count - a.count);
      const [loosened = [], tightened = [], earlier = []] = [-1, 1, 0].map((way) =>
        all.filter((one) => direction(one) === way),
      );
      const total = (changes: ReplayedCall[]): number => sum(changes.map(({ count }) => count));
      const changes = [...loosened, ...tightened, ...earlier].slice(0, MOST_CHANGES);
      return { runs: runs.size, calls, loosened: total(loosened), tightened: total(tightened), changes };
    },
  };
}
