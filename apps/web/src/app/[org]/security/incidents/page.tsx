export { IncidentsPage as default } from "../../../../features/security/incidents-page.tsx";
