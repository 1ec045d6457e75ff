import { setTimeout as pause } from "node:timers/promises";
import { chromium, type Page } from "@playwright/test";
import { createClient } from "@remit/contracts";
import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { startInstall } from "../../playwright/support/install.ts";
import { startLongRun } from "../../playwright/support/long-run.ts";
import { ensureChromium } from "../testing/chromium.ts";
import { median, percentile } from "./sampling.ts";

/** How smooth the page was while something was done to it. A frame at 60 Hz lasts 16.7 ms. */
export interface Smoothness {
  frameP50Ms: number;
  frameP95Ms: number;
  /** Tasks that held the page's thread for over 50 ms. */
  longTasks: number;
  longestTaskMs: number;
  /** Processor time of the page's thread, which other work on the machine does not lengthen. */
  cpuMs: number;
  /** Requests that the page sent to the API. */
  requests: number;
}

export interface RunPageFigures {
  events: number;
  load: Smoothness & { firstRowsMs: number; allRowsMs: number };
  scroll: Smoothness;
  select: Smoothness & { medianMs: number };
  filter: Smoothness & { medianMs: number };
  /** While about 50 events a second arrive at a run that already has `events`. */
  live: Smoothness;
  rowsInPage: number;
  heapMb: number;
}

interface Watched {
  frames: number[];
  tasks: number[];
}
declare const watched: Watched;

const TIMELINE = "[aria-label=Timeline][role=region]";
const SCROLLED_FRAMES = 300;

/** Runs in the page, before its own scripts. */
function watch(): void {
  const seen: Watched = { frames: [], tasks: [] };
  Object.assign(window, { watched: seen });
  const observer = new PerformanceObserver((list) => seen.tasks.push(...list.getEntries().map((one) => one.duration)));
  observer.observe({ type: "longtask" });
  let last: number | undefined;
  requestAnimationFrame(function frame(now) {
    if (last !== undefined) seen.frames.push(now - last);
    last = now;
    requestAnimationFrame(frame);
  });
}

async function instrument(page: Page) {
  await page.addInitScript(watch);
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Performance.enable", { timeDomain: "threadTicks" });
  let requests = 0;
  page.on("request", (request) => (requests += Number(request.url().includes("/api/"))));

  async function metric(name: string): Promise<number> {
    return (await cdp.send("Performance.getMetrics")).metrics.find((one) => one.name === name)?.value ?? 0;
  }
  /** Chromium starts its count of processor time afresh when `work` navigates. */
  async function during<Extra>(work: () => Promise<Extra>, navigates = false): Promise<Smoothness & Extra> {
    await page.evaluate(() => void (watched.frames.length = watched.tasks.length = 0));
    const before = { cpu: navigates ? 0 : await metric("TaskDuration"), requests };
    const extra = await work();
    const { frames, tasks } = await page.evaluate(() => watched);
    return {
      ...extra,
      frameP50Ms: median(frames),
      frameP95Ms: percentile(frames, 95),
      longTasks: tasks.length,
      longestTaskMs: Math.max(0, ...tasks),
      cpuMs: ((await metric("TaskDuration")) - before.cpu) * 1000,
      requests: requests - before.requests,
    };
  }
  async function heapMb(): Promise<number> {
    await cdp.send("HeapProfiler.collectGarbage");
    return (await metric("JSHeapUsedSize")) / 2 ** 20;
  }
  return { during, heapMb };
}

/** Milliseconds from the start of the navigation until the timeline has so many rows. */
async function untilRows(page: Page, least: number): Promise<number> {
  const at = await page.waitForFunction(
    ([list, count]) => Number(document.querySelector(`${list} li`)?.ariaSetSize) >= count && performance.now(),
    [TIMELINE, least] as const,
    { timeout: 120_000 },
  );
  return Number(await at.jsonValue());
}

/** A quick flick: three new rows in each frame. */
function scroll(page: Page): Promise<object> {
  return page.locator(TIMELINE).evaluate(async (list, frames) => {
    for (let frame = 0; frame < frames; frame++) {
      list.scrollTop += 108;
      await new Promise(requestAnimationFrame);
    }
    return {};
  }, SCROLLED_FRAMES);
}

/** The median time from each input event of this type to the end of the next frame. */
async function responses(page: Page, type: string, act: () => Promise<void>): Promise<{ medianMs: number }> {
  const times = await page.evaluateHandle((name) => {
    const taken: number[] = [];
    const time = ({ timeStamp }: Event) =>
      requestAnimationFrame(() => setTimeout(() => taken.push(performance.now() - timeStamp)));
    document.addEventListener(name, time, { capture: true });
    return taken;
  }, type);
  await act();
  await pause(500);
  return { medianMs: median(await times.jsonValue()) };
}

async function selectRows(page: Page): Promise<void> {
  const box = await page.locator(TIMELINE).boundingBox();
  if (!box) throw new Error("The timeline is not shown.");
  for (let row = 1; row <= 12; row++) {
    await page.mouse.click(box.x + box.width / 2, box.y + row * 36);
    await pause(200);
  }
}

/** Measures the page of one long run in Chromium, against `remit up` on a data folder of its own. */
export async function benchRunPage(events = 10_000): Promise<RunPageFigures> {
  await ensureDashboard();
  await using stack = new AsyncDisposableStack();
  const install = stack.adopt(await startInstall(), (started) => started.stop());
  const browser = stack.use(await chromium.launch({ executablePath: await ensureChromium() }));
  const { token, signInUrl } = await install.bootstrap("bench", "owner@example.com");
  const api = createClient({ url: install.url, org: "bench", token });
  const run = stack.use(await startLongRun(api, install.folder));
  await run.grow(events);

  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const { during, heapMb } = await instrument(page);
  const url = `${install.url}/bench/runs/${run.id}`;
  await page.goto(signInUrl);
  await page.goto(url);
  await untilRows(page, run.calls());
  await pause(1000);
  const live = await during(async () => {
    for (let reply = 0; reply < 50; reply++) await Promise.all([run.grow(1, 4), pause(200)]);
    await untilRows(page, run.calls());
    return {};
  });
  await run.finish();
  await page.getByRole("button", { name: /^Evidence: Verified/ }).waitFor({ timeout: 120_000 });

  const load = await during(async () => {
    await page.goto(url, { waitUntil: "commit" });
    return { firstRowsMs: await untilRows(page, 1), allRowsMs: await untilRows(page, run.calls()) };
  }, true);
  await page.getByRole("button", { name: /^Evidence: Verified/ }).waitFor({ timeout: 120_000 });
  const scrolled = await during(() => scroll(page));
  const select = await during(() => responses(page, "click", () => selectRows(page)));
  const [rowsInPage, heap] = [await page.locator(`${TIMELINE} li`).count(), await heapMb()];
  const type = () => page.getByRole("searchbox").pressSequentially("src/part-42", { delay: 150 });
  const filter = await during(() => responses(page, "input", type));
  return { events, load, scroll: scrolled, select, filter, live, rowsInPage, heapMb: heap };
}
