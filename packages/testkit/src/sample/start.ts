import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseDocuments } from "@remit/core";
import { type ScriptedModel, startScriptedModel } from "../model/server.ts";
import { writeSampleBundle } from "./bundle.ts";
import { sampleResources } from "./resources.ts";
import { SAMPLE_TASK, sampleScript } from "./script.ts";

export interface SampleOptions {
  dir: string;
  /** By default the port of the last start in `dir`, or any free one if that is taken. */
  port?: number;
}

export interface Sample extends ScriptedModel {
  key: string;
}

/** A connection that was applied earlier keeps working as long as the port and the key stay the same. */
async function lastStart(file: string): Promise<{ port?: number; key?: string }> {
  const document = parseDocuments(await readFile(file, "utf8").catch(() => ""), file).documents[0]?.document;
  if (document?.kind !== "Connection" || !document.base_url) return {};
  return { port: Number(new URL(document.base_url).port), key: document.secret?.value };
}

/** Starts the sample's scripted model, and writes `sample.bundle`, `resources.yaml` and `task.txt` into `dir`. */
export async function startSample(options: SampleOptions): Promise<Sample> {
  const dir = resolve(options.dir);
  const resources = join(dir, "resources.yaml");
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeSampleBundle(join(dir, "sample.bundle"));
  await writeFile(join(dir, "task.txt"), `${SAMPLE_TASK}\n`);

  const { port, key = `sample-${randomBytes(24).toString("hex")}` } = await lastStart(resources);
  const listen = (on?: number) => startScriptedModel({ key, script: sampleScript, port: on });
  const model = await (options.port === undefined ? listen(port).catch(() => listen()) : listen(options.port));
  try {
    await writeFile(resources, sampleResources(model.url, key), { mode: 0o600 });
  } catch (error) {
    await model.close();
    throw error;
  }
  return { ...model, key };
}
