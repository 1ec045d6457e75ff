import { globSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const files = globSync(["{apps,packages}/*/test/**/*.test.ts", "infra/checks/*.test.ts"]);
// Loading the services again for each file would take a sixth of the run, so only those that replace something do.
const alone = files.filter((file) => /vi\.(mock|useFakeTimers)\(/.test(readFileSync(file, "utf8")));

// These start, kill and restore whole installs, and would take `npm test` past its quarter of an hour.
const installs = [
  "apps/cli/test/{backup,demo,deployed,doctor,up}.test.ts",
  "apps/worker/test/{github,recovery,webhooks}.test.ts",
];

// On two cores a third makes the run no shorter.
const maxWorkers = 2;

/** Those that start processes take longest, so they go first and none is left running by itself at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(all: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId, project }: TestSpecification): number =>
      project.name === "alone" ? 2 : Number(!/\/(apps\/(cli|worker)|packages\/sandbox)\/test\//.test(moduleId));
    return (await super.sort(all)).toSorted((a, b) => rank(a) - rank(b));
  }
}

const common = {
  execArgv: ["--import", "./apps/cli/src/local/quick-imports.js"],
  testTimeout: 90_000,
  hookTimeout: 90_000,
  maxWorkers,
  unstubEnvs: true,
};

export default defineConfig({
  test: {
    globalSetup: "apps/cli/test/support/global-setup.ts",
    maxWorkers,
    sequence: { sequencer: SlowFirst },
    projects: [
      { test: { ...common, name: "shared", include: files, exclude: [...alone, ...installs], isolate: false } },
      { test: { ...common, name: "installs", include: installs, isolate: false } },
      { test: { ...common, name: "alone", include: alone } },
    ],
  },
});
