export { SkillPage as default } from "../../../../features/skills/skill-page.tsx";
