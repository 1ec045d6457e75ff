import type { Stack } from "./stack.ts";

/** Adds a note as if the run had written it. Two in one millisecond would be listed in either order, so each is later. */
export async function addNote(stack: Stack, run_id: string, text: string, status = "waiting") {
  const [note] =
    await stack.admin`insert into notes (org_id, run_id, team_id, repository_id, url, text, status, tainted, created_at)
    select r.org_id, r.id, r.team_id, r.repository_id, coalesce(p.url, ''), ${text}, ${status}, ${status === "waiting"},
      greatest(now(), (select max(created_at) + interval '1 ms' from notes where org_id = r.org_id))
    from runs r join repositories p on p.id = r.repository_id where r.id = ${run_id} returning id`;
  return note!.id as string;
}

export async function noteInputs(stack: Stack, run_id: string) {
  const note_id = await addNote(stack, run_id, "The tests need a database.");
  return {
    listNotes: {},
    acceptNote: { note_id },
    exportNotes: { name: "shop" },
    forgetNote: { note_id },
    forgetNotes: { name: "shop" },
  };
}
