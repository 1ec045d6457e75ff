import { saveSkill } from "./publish.ts";
import { getSkill, listSkills } from "./read.ts";

export const skillOperations = { listSkills, getSkill, saveSkill };
