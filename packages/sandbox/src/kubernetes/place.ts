import { createWriteStream, existsSync } from "node:fs";
import { mkdtemp, rename } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { isDeepStrictEqual } from "node:util";
import type { PodTask } from "@remit/contracts";
import type { Box, Chore, Place } from "../boxes/engine.ts";
import { removeFolder } from "../boxes/folder.ts";
import { archiveOf, membersIn } from "../boxes/archive.ts";
import { operatorFolder } from "../harnesses/find.ts";
import { ENVIRONMENT, INSIDE, runnerCommand } from "../layout.ts";
import { continueLog } from "../log.ts";
import { SandboxError } from "../provider.ts";
import { CHECKOUT_MS } from "../workspace/history.ts";
import { lostEnd, startInPod } from "./box.ts";
import type { Cluster } from "./cluster.ts";
import { notEnforced, requirePolicies } from "./guards.ts";
import { orderIds } from "./mailbox.ts";
import { KEEPER, PORTS } from "./manifest.ts";
import { mailOf, type PostedOrder, postedOrder, postOrder } from "./orders.ts";
import { type BoxPlan, KEPT_AT, planFor } from "./plan.ts";
import { GRACE_MS, podOf } from "./pod.ts";

/** Nothing can be written there, so git finds no settings. */
const CHORE_ENVIRONMENT = { ...ENVIRONMENT, HOME: "/nonexistent" };

// A pod has no capability with which to look into a folder that its owner has closed, so the folder is opened.
const OPEN_FOLDERS = 'find $0 -type d ! -perm -500 -execdir chmod u+rx {} ";" 2> /dev/null; exec "$@"';

export function podPlace(cluster: Cluster, id: string, folder: string): Place {
  const pod = podOf(cluster, id, folder);
  let unused: BoxPlan[] = [];
  let archiveBytes = 0;
  /** Set if the agent may still be running, when nothing that the pod holds can be believed. */
  let lost: unknown;

  function takeBox(isFit: (box: BoxPlan) => boolean): string {
    const box = unused.find(isFit);
    if (!box) throw new Error("The pod has no container left for this step.");
    unused = unused.filter((one) => one !== box);
    return box.name;
  }

  async function transfer(order: PostedOrder, then?: () => Promise<void>): Promise<void> {
    try {
      const { code, stderrTail } = await pod.resultOf(order, { withinMs: CHECKOUT_MS });
      if (code !== 0) {
        throw new SandboxError(
          `Files could not be moved to or from the pod: ${stderrTail}.`,
          "Check that its node's disk has room.",
        );
      }
      await then?.();
    } finally {
      await order.withdraw();
    }
  }

  async function send(from: string, area: keyof typeof KEPT_AT): Promise<void> {
    const members = await membersIn(from, "");
    const attach = (file: string): Promise<void> => pipeline(archiveOf(members), createWriteStream(file));
    await transfer(await postOrder(folder, { do: "put", folder: KEPT_AT[area] }, { attach }));
  }

  function startChore({ role, areas, command, ...run }: Chore): Box {
    if (lost) return { ended: Promise.resolve(lostEnd(lost)), stop: () => {} };
    const common = { workingDirectory: "/tmp", environment: CHORE_ENVIRONMENT };
    // Setup's chores read what its commands left, and one obeys the workspace's git settings. They stay out of the keeper.
    if (role === "git" && areas.some(({ area }) => area === "home")) {
      const box = takeBox(({ isRunner, mounts }) => !isRunner && isDeepStrictEqual(mounts, areas));
      const { processes } = run.limits;
      return startInPod(pod, folder, {
        ...run,
        task: { do: "box", box, command, processes, withImageVariables: false, ...common },
      });
    }
    const moved = new Map(areas.map(({ area, target }) => [target, KEPT_AT[area]]));
    const first = role === "meter" ? ["/bin/sh", "-c", OPEN_FOLDERS, [...moved.values()].join(" ")] : [];
    const here = [...first, ...command.map((word) => moved.get(word) ?? word)];
    const task: PodTask = { do: "chore", alone: role !== "meter", command: here, ...common };
    return startInPod(pod, folder, { ...run, task });
  }

  return {
    folder,
    async open(spec, stage) {
      if (!spec.certify) throw new Error("the run has no certificate");
      const plan = planFor(spec, stage.areas);
      [unused, archiveBytes] = [plan.boxes, plan.archiveBytes];
      await requirePolicies(cluster, id, plan);
      await pod.create(plan, await spec.certify());
      if ((await pod.probe("blocked", spec.stop)) !== "blocked") throw notEnforced();
    },
    async put(area, fill) {
      if (!fill) return;
      const staged = await mkdtemp(join(folder, "staged-"));
      await fill(staged);
      await send(staged, area);
      await removeFolder(staged);
    },
    async take(area, name, path) {
      const order = await postOrder(
        folder,
        { do: "take", path: `${KEPT_AT[area]}/${name}` },
        { takes: { stdout: archiveBytes } },
      );
      await transfer(order, () => rename(order.stdoutFile, path));
    },
    async drop(area) {
      const command = ["find", KEPT_AT[area], "-mindepth", "1", "-delete"];
      await transfer(
        await postOrder(folder, {
          do: "chore",
          alone: true,
          command,
          workingDirectory: "/tmp",
          environment: CHORE_ENVIRONMENT,
        }),
      );
    },
    mayHoldAnything: async () => existsSync(mailOf(folder)),
    startChore,
    async setStage({ launch: { custom }, image, limits }, { lastOnPath }) {
      if (custom?.folder !== undefined) await send(operatorFolder(custom.folder, cluster.options.harnessDir), "custom");
      const runner = {
        command: runnerCommand(String(PORTS.gateway)),
        workingDirectory: INSIDE.workspace,
        environment: { ...ENVIRONMENT, PATH: [ENVIRONMENT.PATH, ...lastOnPath].join(":") },
        processes: limits.processes,
        withImageVariables: image !== undefined,
      };
      return ({ input, ...run }) => {
        const box = takeBox(({ isRunner, name }) => isRunner && name.startsWith("setup-") === "setup_command" in input);
        // One byte more than the limit, so that the worker sees it passed.
        return startInPod(pod, folder, {
          ...run,
          stderrBytes: limits.outputBytes + 1,
          task: { do: "box", box, input, ...runner },
        });
      };
    },
    async endRunner() {
      if (!existsSync(mailOf(folder))) return;
      const abandoned = (await orderIds(mailOf(folder))).map((order) => postedOrder(folder, order));
      try {
        await pod.ask({ do: "dismiss" }, { withinMs: GRACE_MS });
        await pod.ended((name) => name !== KEEPER);
      } catch (error) {
        lost = error;
      }
      // A pod outlives its worker, and what it has printed since is still in the mailbox.
      const write = await continueLog(folder);
      for (const order of abandoned) await order.hear(write).finally(() => order.withdraw());
    },
    // The mailbox is made before the pod, so a sandbox that never had one ends without the API server.
    clear: async () => (existsSync(folder) && !existsSync(mailOf(folder)) ? undefined : pod.remove()),
  };
}
