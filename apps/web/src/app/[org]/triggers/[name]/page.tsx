export { TriggerPage as default } from "../../../../features/triggers/trigger-page.tsx";
