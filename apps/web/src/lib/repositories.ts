import { useAll } from "./queries.ts";

export function useArchivedRepositories(): { name: string }[] {
  return useAll("listResources", { kind: "Repository", state: "archived" }).data ?? [];
}

/** Every repository that can have runs on record. */
export function useRecordedRepositories(): { name: string }[] {
  return [...(useAll("listRepositories", {}).data ?? []), ...useArchivedRepositories()];
}
