import { randomUUID } from "node:crypto";
import {
  type AppliedResource,
  type Origin,
  RemitError,
  routes,
  type SkillDocument,
  type SkillFiles,
} from "@remit/contracts";
import { createRedactor, hashJson, readSkill, type SkillHead } from "@remit/core";
import { connections, skills, skillVersions } from "@remit/db";
import { eq } from "drizzle-orm";
import { secretsOfAll } from "../connections/credential.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { applied, owningTeam } from "../resources/ownership.ts";
import { saveResource } from "../resources/save.ts";
import { findSkills, NEWEST } from "./read.ts";

/** A skill about payments is likely to hold a test card's number. */
const NO_SECRETS = ["card", "cpf", "cnpj"];

function headOf(files: SkillFiles): SkillHead {
  const head = readSkill(files);
  if ("fault" in head) throw new RemitError("invalid_document", `The skill cannot be used: ${head.fault}.`);
  return head;
}

/** A version enters sandboxes, can be read by its whole team, and can never be changed. */
async function refuseSecrets(context: Context, { name, files }: SkillDocument): Promise<void> {
  const known = await secretsOfAll(context, await context.db.select().from(connections));
  const { find } = createRedactor(known, context.caller.organisation.redactionPatterns);
  const firstIn = (text: string): ReturnType<typeof find>[number] | undefined =>
    find(text).find(({ kind }) => !NO_SECRETS.includes(kind));
  for (const [index, [path, text]] of Object.entries(files).entries()) {
    const [inPath, inText] = [firstIn(path), firstIn(text)];
    const secret = inPath ?? inText;
    if (!secret) continue;
    const where = inPath
      ? `the name of its file ${index + 1}`
      : `${path}, line ${text.slice(0, secret.start).split("\n").length}`;
    const fix = "Take it out. An agent gets what needs a credential through a connection.";
    throw new RemitError("invalid_document", `The skill ${name} holds a secret (${secret.kind}) in ${where}. ${fix}`);
  }
}

/** Adds a version, unless the files are those of the newest. */
export async function publishSkill(
  context: Context,
  document: SkillDocument,
  origin?: Origin,
): Promise<AppliedResource> {
  const { db, caller, audit } = context;
  const { name, files } = document;
  const [existing] = await findSkills(db, [eq(skills.name, name), NEWEST]);
  const teamId = await owningTeam(context, "agents:write", document, existing && { teamId: existing.team_id });
  const { description, needs } = headOf(files);
  await refuseSecrets(context, document);
  const digest = hashJson(files);
  if (existing?.digest === digest && existing.team_id === teamId)
    return applied(document, existing, false, existing.version);

  const id = existing?.id ?? randomUUID();
  const version = (existing?.version ?? 0) + 1;
  if (existing) await db.update(skills).set({ teamId, version }).where(eq(skills.id, id));
  else await db.insert(skills).values({ id, name, teamId, version, ownedBy: caller.ownerId });
  await db
    .insert(skillVersions)
    .values({ skillId: id, version, description, needs, files, digest, publishedBy: caller.member.id, origin });
  audit({ type: "skill.published", payload: { id, name, version, document_hash: digest, ...(origin && { origin }) } });
  return applied(document, existing, true, version);
}

export const saveSkill = defineOperation({
  ...routes.saveSkill,
  handle(context, { create_only: createOnly, ...members }) {
    const document = { kind: "Skill", version: 1, name: headOf(members.files).name, ...members } as const;
    return saveResource(context, document, { createOnly }, () => publishSkill(context, document));
  },
});
