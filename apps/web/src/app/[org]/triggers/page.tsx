export { TriggersPage as default } from "../../../features/triggers/triggers-page.tsx";
