import { buildFullImage } from "@remit/sandbox";
import { readDockerSettings } from "@remit/services/start";
import { withProgress } from "../../bootstrap/progress.js";

export async function buildImage(tag: string): Promise<void> {
  await withProgress(`Building ${tag}`, () => buildFullImage(readDockerSettings(process.env), tag));
}
