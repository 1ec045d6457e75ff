import type { Program } from "../../apps/cli/bootstrap/installers.js";
import { findProgram } from "../../apps/cli/bootstrap/path.js";
import { requirePrograms } from "../../apps/cli/bootstrap/programs.js";
import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { SSH_KEYGEN } from "../packaging/checksums.ts";
import { ensureDocker } from "../testing/docker.ts";
import { runVitest } from "../testing/run.ts";

const fromConda = (program: string, spec: string, name = program): Program => ({
  name,
  isInstalled: () => findProgram(program) !== undefined,
  conda: { spec, programs: [program] },
  otherwise: `put \`${program}\` on PATH`,
});

await ensureServerPrograms({ postgres: true, redis: true });
await requirePrograms([
  fromConda("vault", "vault", "HashiCorp Vault"),
  fromConda("weed", "seaweedfs", "SeaweedFS"),
  SSH_KEYGEN,
  fromConda("docker-compose", "docker-compose", "Docker Compose"),
  fromConda("kube-apiserver", "kubernetes-server"),
  fromConda("etcd", "etcd"),
  fromConda("helm", "kubernetes-helm"),
]);
await ensureDocker();
await ensureDashboard();
await runVitest("--config=infra/vitest.config.ts");
