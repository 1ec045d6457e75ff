import { CHECKPOINT_EVENT, type Detector, DETECTORS, TEST_EVENT } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { revealText } from "@remit/core/report";
import type { TenantDb } from "@remit/db";
import { readAsking } from "../notices/asking.ts";
import type { Body, Data } from "./body.ts";

const MAX_QUOTED = 500;

/** Slack's mentions and links all begin with `<`. */
function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** As plain text it has no markup, and `@channel` is only a word. On one line it cannot pass for Remit's own. */
function plain(text: string): object {
  const line = revealText(text.slice(0, 4 * MAX_QUOTED).replaceAll("\n", " ⏎ "));
  const cut = line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED).toWellFormed()}…` : line;
  return { type: "plain_text", text: escaped(cut), emoji: false };
}

function words(name: string): string {
  return name.replaceAll(/[._]/g, " ");
}

/** It goes into notifications, which Slack does read as markup, so it holds only names of resources. */
function headline(type: string, { run, approval, org }: Data): string {
  const of = run ? `${run.agent} on ${run.repository}` : org;
  if (type === "approval.requested") return `Approval needed: ${of}`;
  if (type === "approval.decided") return `Approval ${approval?.status}: ${of}`;
  if (type === "run.finished") return `Run ${words(run?.status ?? "finished")}: ${of}`;
  if (type === "cap.warning") return `A monthly cap is nearly spent: ${of}`;
  if (type === "connection.stale") return `A connection's secret is due to be changed: ${of}`;
  if (type === TEST_EVENT) return `A test from Remit: ${of}`;
  return `${words(type).replace(/^./, (first) => first.toUpperCase())}: ${of}`;
}

function facts(type: string, data: Data): string[] {
  if (type === CHECKPOINT_EVENT) return [`${(data.checkpoint as { size: number }).size} events are signed.`];
  if (type === "run.finished") return [`It cost ${formatUsd(data.run?.cost_nano_usd ?? 0)}.`];
  if (type === "cap.warning") {
    const cap = data.cap as { scope: string; spent_nano_usd: number; limit_nano_usd: number };
    return [`${formatUsd(cap.spent_nano_usd)} of the ${cap.scope}'s ${formatUsd(cap.limit_nano_usd)} is spent.`];
  }
  const { detector } = (data.incident ?? {}) as { detector?: Detector };
  if (detector) return [DETECTORS[detector].title];
  const { name } = (data[type.split(".")[0] ?? ""] ?? {}) as { name?: unknown };
  return typeof name === "string" ? [name] : [];
}

/** What is asked is read from the ledger as the message leaves, so that no delivery keeps an agent's words. */
async function question(db: TenantDb, id: string): Promise<string[]> {
  const asking = await readAsking(db, id);
  if (!asking) return [];
  const { asked, askedBy, approval, isOpen } = asking;
  const standing = isOpen ? `It expires at ${asking.expires}.` : "It no longer needs an answer.";
  const quorum = isOpen && approval.terms.quorum > 1 ? ` It needs ${approval.terms.quorum} people.` : "";
  return [...(asked ? [`It asks to ${asked}`] : []), `For ${askedBy}. ${standing}${quorum}`];
}

/** The body for a Slack incoming webhook. */
export async function slackMessage(db: TenantDb, { type, data }: Body): Promise<object> {
  const asks = type === "approval.requested" || type === "approval.escalated";
  const lines = asks && data.approval ? await question(db, data.approval.id) : facts(type, data);
  const title = escaped(headline(type, data));
  const link = `<${escaped(data.url)}|${asks ? "Review it in Remit" : "Open in Remit"}>`;
  return {
    text: title,
    unfurl_links: false,
    blocks: [
      { type: "section", text: { type: "mrkdwn", text: `*${title}*`, verbatim: true } },
      ...lines.map((line) => ({ type: "section", text: plain(line) })),
      { type: "section", text: { type: "mrkdwn", text: link, verbatim: true } },
    ],
  };
}

/** Slack answers with one word, such as `ok` or `no_service`. Anything longer could be the message again. */
export function slackAnswer(answer: string): string {
  return /^[a-z_]{0,60}$/.test(answer.trim()) ? answer.trim() : "The answer was not one of Slack's, and was not kept.";
}
