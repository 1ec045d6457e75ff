import { getRunFile } from "./download.ts";
import { listArtifacts } from "./list.ts";
import { releaseArtifact } from "./release.ts";

export const artifactOperations = { listArtifacts, getRunFile, releaseArtifact };
