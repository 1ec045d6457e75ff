import type { Program } from "../../apps/cli/bootstrap/installers.js";
import { findProgram } from "../../apps/cli/bootstrap/path.js";
import { requirePrograms } from "../../apps/cli/bootstrap/programs.js";
import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { SSH_KEYGEN } from "../packaging/checksums.ts";
import { ensureDocker } from "../testing/docker.ts";
import { runVitest } from "../testing/run.ts";

const VAULT: Program = {
  name: "HashiCorp Vault",
  isInstalled: () => findProgram("vault") !== undefined,
  conda: { spec: "vault", programs: ["vault"] },
  otherwise: "put `vault` on PATH",
};

const SEAWEEDFS: Program = {
  name: "SeaweedFS",
  isInstalled: () => findProgram("weed") !== undefined,
  conda: { spec: "seaweedfs", programs: ["weed"] },
  otherwise: "put `weed` on PATH",
};

const COMPOSE: Program = {
  name: "Docker Compose",
  isInstalled: () => findProgram("docker-compose") !== undefined,
  conda: { spec: "docker-compose", programs: ["docker-compose"] },
  otherwise: "put `docker-compose` on PATH",
};

const KUBERNETES = Object.entries({ "kube-apiserver": "kubernetes-server", etcd: "etcd", helm: "kubernetes-helm" }).map(
  ([name, spec]): Program => ({
    name,
    isInstalled: () => findProgram(name) !== undefined,
    conda: { spec, programs: [name] },
    otherwise: `put \`${name}\` on PATH`,
  }),
);

await ensureServerPrograms({ postgres: true, redis: true });
await requirePrograms([VAULT, SEAWEEDFS, SSH_KEYGEN, COMPOSE, ...KUBERNETES]);
await ensureDocker();
await ensureDashboard();
await runVitest("--config=infra/vitest.config.ts");
