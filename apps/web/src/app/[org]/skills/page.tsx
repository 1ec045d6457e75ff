export { SkillsPage as default } from "../../../features/skills/skills-page.tsx";
