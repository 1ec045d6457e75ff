import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { NewRun, RemitError, routes } from "@remit/contracts";
import { defineOperation } from "../operation/define.ts";
import { readResources, storeResources } from "../resources/apply.ts";
import { startRun } from "./create.ts";
import { recordUpload } from "./upload.ts";

export const startSample = defineOperation({
  ...routes.startSample,
  async prepare({ settings: { sampleDir }, blobs }, { tenant }) {
    if (!sampleDir) throw new RemitError("not_found", "This install has no sample. `remit up` starts one.");
    const content = await readFile(join(sampleDir, "resources.yaml"), "utf8");
    return {
      resources: readResources([{ name: "sample", content }]),
      task: await readFile(join(sampleDir, "task.txt"), "utf8"),
      bundle: await blobs.put(tenant, createReadStream(join(sampleDir, "sample.bundle"))),
    };
  },
  async handle(context, _input, { resources, task, bundle }) {
    await storeResources(context, resources);
    const repository = { name: "sample", upload_id: (await recordUpload(context, bundle)).id };
    return startRun(context, NewRun.parse({ agent: "sample", repository, task }));
  },
});
