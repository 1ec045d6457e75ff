import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { steps } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { eventually, ofType } from "../../../web/test/support/stack.ts";
import { allowing, applying, OUTSIDE, scripted } from "../support/dependencies.ts";
import { addedLines, type RunOptions, startRun } from "../support/runs.ts";
import type { Provided } from "./provided.ts";

const FETCH = `node -e 'fetch(process.argv[1]).then((r) => r.status, () => "unreachable").then(console.log)'`;

const ASK_MODEL = `node -e 'fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", {
  method: "POST", headers: { "x-api-key": process.env.ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01" },
  body: JSON.stringify({ model: process.env.AGENT_MODEL, max_tokens: 100, messages: [{ role: "user", content: "Hello." }] }),
}).then((r) => r.json()).then((r) => console.log(r.content[0].text))'`;

/** What every provider must do, seen as a user sees it. The install needs `CONTRACT_SETTINGS`. Every program ends by itself. */
export function sandboxContract(provided: Provided) {
  const { stack } = provided;

  async function start(script: string, { agent, ...options }: RunOptions = {}, model = steps([{ text: "Answered." }])) {
    const started = await startRun(stack, model, { ...options, agent: { ...scripted(script), ...agent } });
    const { org, id } = started;
    return {
      ...started,
      outcome: async () => (await org.finished(id)).outcome!,
      added: async () => addedLines(await org.text("getRunDiff", id)),
      atWork: () => eventually(async () => expect(await provided.read(org, id, "work.txt")).toBe("work\n")),
    };
  }

  async function said(script: string, options?: RunOptions) {
    const { code, message } = await (await start(script, options)).outcome();
    expect(code, message).toBe("completed");
    return message.trim().split("\n");
  }

  test("the workspace goes in with its history, and the diff, the output folder and the log come out", async () => {
    const script = `git log --format=%H; cat README.md >&2; echo new > new.txt; echo report > /output/a.txt; ${ASK_MODEL}`;
    const { org, id, commit, outcome, added } = await start(script);
    expect(await outcome()).toEqual({ code: "completed", message: `${commit}\nAnswered.` });
    expect(await added()).toEqual(["new"]);
    expect(await org.text("getRunLog", id)).toContain("hello");
    expect((await org.run(id)).artifacts).toContainEqual(expect.objectContaining({ path: "a.txt", size: 7 }));
    expect(ofType(await org.events(id), "run.started")[0]!.payload.sandbox).toBe(provided.name);
    expect(await provided.left()).toEqual([]);
  });

  test("the agent is an ordinary user with no privilege, who writes only its own folders and sees none of the worker's", async () => {
    const lines = await said(`id -u
      grep -E '^(Cap(Prm|Eff|Amb)|NoNewPrivs|Seccomp:)' /proc/self/status | awk '{ printf "%s ", $2 }'; echo
      for d in / /etc /usr /opt /opt/remit/runner /opt/remit/harnesses /run /output /workspace /tmp ~; do
        if touch $d/x 2> /dev/null; then printf '%s ' $d; fi
      done; echo
      ls '${stack.platform.settings.dataDir}' > /dev/null 2>&1 || echo unseen
      cat /proc/[0-9]*/environ 2> /dev/null | grep -ac DATABASE_URL || true`);
    const none = "0".repeat(16);
    expect(lines).toEqual([
      "1000",
      `${none} ${none} ${none} 1 2 `,
      "/output /workspace /tmp /tmp/home ",
      "unseen",
      "0",
    ]);
  });

  test("a host is reached only through the gateway, and only if the policy opens it", async () => {
    let hits = 0;
    const listener = createServer((_request, response) => response.end("x".repeat(++hits * 3_000_000))).listen(
      0,
      OUTSIDE,
    );
    onTestFinished(() => listener.close().closeAllConnections());
    await once(listener, "listening");
    const host = `${OUTSIDE}:${(listener.address() as AddressInfo).port}`;
    const size = `node -e 'fetch(process.argv[1]).then((r) => r.text()).then((t) => console.log(t.length), () => console.log("refused"))'`;
    const script = `env -i PATH="$PATH" ${FETCH} http://${host}; ${size} http://${host}`;
    expect(await said(script, { policy: { default: "deny", ...allowing(OUTSIDE) } })).toEqual([
      "unreachable",
      "3000000",
    ]);
    const [direct, proxied] = await said(script, { policy: { default: "deny", ...allowing("other.example.com") } });
    expect([direct, proxied === "6000000", hits]).toEqual(["unreachable", false, 1]);
  });

  test("an untrusted run's workspace and any run's skills can be read and not changed", async () => {
    const files = { "SKILL.md": "---\nname: notes\ndescription: Writes notes.\n---\nBe brief.\n" };
    const script = `tail -n 1 /tmp/skills/notes/SKILL.md; cat README.md
      for file in /tmp/skills/notes/SKILL.md README.md /tmp/own; do touch $file 2> /dev/null && echo $file; done`;
    const options = { agent: { skills: ["notes"] }, before: applying({ kind: "Skill", name: "notes", files }) };
    expect(await said(script, { ...options, run: { tier: "untrusted" } })).toEqual(["Be brief.", "hello", "/tmp/own"]);
  });

  test("setup's files reach the agent and not the diff, its processes do not, and a follow-up starts from the work", async () => {
    const commands = ["echo built > built.txt; echo kept > ~/kept; setsid sleep 59 > /dev/null 2>&1 &"];
    const script = `cat built.txt ~/kept; cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -c 'slee[p] 59' || true; echo turn >> count.txt`;
    const files = { "README.md": "hello\n", "package-lock.json": "{}" };
    const { org, id, outcome, added } = await start(script, { files, agent: { setup: { commands } } });
    expect(await outcome()).toEqual({ code: "completed", message: "built\nkept\n0" });
    expect(await added()).toEqual(["turn"]);

    const next = await org.finished((await org.call("continueRun", { run_id: id, message: "Again." })).id);
    expect(next.outcome).toEqual({ code: "completed", message: "built\nkept\n0" });
    expect(addedLines(await org.text("getRunDiff", next.id))).toEqual(["turn", "turn"]);
    expect(ofType(await org.events(next.id), "setup.finished")[0]!.payload.result).toBe("cached");
  });

  test("a failed setup starts no agent", async () => {
    const { outcome, model } = await start(ASK_MODEL, { agent: { setup: { commands: ["exit 3"] } } });
    expect(await outcome()).toMatchObject({ code: "setup_failed", message: expect.stringContaining("code 3") });
    expect(model.requests).toEqual([]);
  });

  test("the diff is made by a git that obeys nothing of the agent's", async () => {
    const { outcome, added } = await start(`echo work > work.txt; echo '* diff=own filter=own' > .git/info/attributes
      git config diff.own.textconv 'echo forged'; git config filter.own.clean 'echo forged'; git config core.fsmonitor 'echo forged > hooked'`);
    expect((await outcome()).code).toBe("completed");
    expect(await added()).toEqual(["work"]);
  });

  test("a cancelled run keeps its work and leaves nothing", async () => {
    const { org, id, atWork, added } = await start("echo work > work.txt; sleep 60");
    await atWork();
    await org.call("cancelRun", { run_id: id });
    expect((await org.finished(id)).status).toBe("cancelled");
    expect(await added()).toEqual(["work"]);
    expect(await provided.left()).toEqual([]);
  });

  test("each sandbox that passes a limit ends with that cause, and one beside them goes on", async () => {
    const held = Promise.withResolvers<void>();
    const near =
      "head -c 20M /dev/zero > /output/a; for n in $(seq 100); do sleep 1 & done; wait; head -c 4M /dev/zero >&2";
    const waiting = async () => (await held.promise, { text: "Answered." });
    const beside = await start(`${near}; ${ASK_MODEL}; rm /output/a`, {}, waiting);
    const breaches = {
      "memory limit of 768 MiB":
        "node -e 'globalThis.held = Buffer.alloc(1000 * 2 ** 20, 1); setTimeout(() => {}, 1000)' || true",
      "limit of 200 processes": "perl -e 'for (1..300) { defined($p = fork) or last; if (!$p) { sleep 40; exit } }'",
      // A folder that its owner has closed counts too.
      "disk limit of 32 MiB":
        "mkdir /output/d; exec 3> /output/d/a 4> /output/d/b; chmod 0 /output/d; for n in 3 4; do head -c 20M /dev/zero >&$n; done",
      "output limit of 8 MiB": "head -c 10M /dev/zero | base64 >&2",
    };
    for (const [cause, breach] of Object.entries(breaches)) {
      const { outcome, added } = await start(`echo work > work.txt; ${breach}; sleep 40`);
      expect(await outcome()).toEqual({ code: "sandbox_limit", message: expect.stringContaining(cause) });
      expect(await added()).toEqual(["work"]);
    }
    held.resolve();
    expect(await beside.outcome()).toEqual({ code: "completed", message: "Answered." });
    expect(await provided.left()).toEqual([]);
  });

  test("the disk limit also holds a repository that only packs small, and an agent that exits at once", async () => {
    const files = Object.fromEntries(["a", "b", "c", "d"].map((name) => [name, "0".repeat(9 * 2 ** 20)]));
    const tooLarge = await start("true", { files });
    const message = "The repository alone is over the sandbox's disk limit of 32 MiB.";
    expect(await tooLarge.outcome()).toEqual({ code: "sandbox_limit", message });
    const quick = await start("for n in a b; do head -c 17M /dev/zero > /output/$n; done");
    expect(await quick.outcome()).toMatchObject({ code: "sandbox_limit" });
    expect(await provided.left()).toEqual([]);
  });

  test("when its worker is killed, another collects the work and leaves nothing", async () => {
    const { atWork, outcome, added } = await start("echo work > work.txt; sleep 60");
    await atWork();
    await provided.worker.stop("SIGKILL");
    provided.worker = await stack.start("worker");
    expect((await outcome()).code).toBe("worker_lost");
    expect(await added()).toEqual(["work"]);
    expect(await provided.left()).toEqual([]);
  });
}
