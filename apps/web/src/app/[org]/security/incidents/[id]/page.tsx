export { IncidentPage as default } from "../../../../../features/security/incident-page.tsx";
