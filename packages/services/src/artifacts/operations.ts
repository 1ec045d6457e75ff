import { getRunFile } from "../runs/artifacts.ts";
import { listArtifacts } from "./list.ts";
import { releaseArtifact } from "./release.ts";

export const artifactOperations = { listArtifacts, getRunFile, releaseArtifact };
