import { join } from "node:path";
import type { Launch } from "@remit/contracts";
import { hostBuild, operatorFolder } from "../harnesses/find.ts";
import { PINNED } from "../harnesses/pins.ts";
import { INSIDE } from "../layout.ts";
import { type Mount, readOnly } from "./mounts.ts";

/** A sandbox holds its run's own harness and no other. */
export function harnessMounts({ harness, custom }: Pick<Launch, "harness" | "custom">, harnessDir?: string): Mount[] {
  if (harness === "custom") {
    return custom?.folder === undefined ? [] : [readOnly(operatorFolder(custom.folder, harnessDir), INSIDE.custom)];
  }
  const { folder, programs } = hostBuild(harness);
  return [
    ...programs.map(({ file, name }) => readOnly(join(folder, file), `${INSIDE.harnesses}/${name}`)),
    ...Object.entries(PINNED[harness].links).map(([name, source]): Mount => ({
      kind: "link",
      source,
      target: `${INSIDE.harnesses}/${name}`,
    })),
  ];
}
