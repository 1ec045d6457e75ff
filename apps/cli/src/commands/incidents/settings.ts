import { type Client, Detector, DetectorResponse, DETECTORS, type ResponseSettings } from "@remit/contracts";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { fields, table } from "../../output/table.ts";
import { action, changing, type Outcome } from "../action.ts";

function shown(settings: ResponseSettings): Outcome {
  const rows = Detector.options.map((detector) => {
    const { response, threshold } = settings.detectors[detector];
    return [detector, response, threshold === null ? "" : `${threshold} ${DETECTORS[detector].threshold?.unit}`];
  });
  const auditing = { Auditor: settings.auditor ?? "none", "Automatic fixes": settings.auto_remediate ? "on" : "off" };
  return [settings, `${table(["DETECTOR", "RESPONSE", "THRESHOLD"], rows)}\n\n${fields(auditing)}`];
}

function wholeNumber(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}

async function tune(
  client: Client,
  detector: Detector,
  { response, threshold }: { response?: DetectorResponse; threshold?: number },
): Promise<Outcome> {
  if (!response && threshold === undefined) throw new Error("Say what to change, with --response or --threshold.");
  return shown(await client.call("changeResponseSettings", { detectors: { [detector]: { response, threshold } } }));
}

async function chooseAuditor(
  client: Client,
  name: string | undefined,
  { none, autoRemediate }: { none?: true; autoRemediate?: true },
): Promise<Outcome> {
  if ((name === undefined) === (none === undefined)) throw new Error("Give an agent's name, or --none.");
  const change = { auditor: name ?? null, auto_remediate: autoRemediate === true };
  return shown(await client.call("changeResponseSettings", change));
}

export function addResponseSettings(incidents: Command): void {
  incidents
    .command("settings")
    .description("show what each detector does, and who investigates")
    .action(action(async (client) => shown(await client.call("getResponseSettings", {}))));
  changing(incidents, "tune", "change a detector's response or threshold")
    .addArgument(new Argument("<detector>").choices(Detector.options))
    .addOption(new Option("--response <response>", "what it does").choices(DetectorResponse.options))
    .option("--threshold <number>", "when it does it", wholeNumber)
    .action(action(tune));
  changing(incidents, "auditor [agent]", "choose the agent that investigates incidents")
    .option("--none", "have no auditor")
    .option("--auto-remediate", "apply its fix unasked when it is sure; left out, a person decides")
    .action(action(chooseAuditor));
}
