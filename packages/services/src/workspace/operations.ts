import { approveManifest, rejectManifest, trustRepositoryText } from "./decide.ts";
import { getManifest, listManifests } from "./read.ts";

export const workspaceOperations = { listManifests, getManifest, approveManifest, rejectManifest, trustRepositoryText };
