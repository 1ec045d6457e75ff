export { ConnectionsPage as default } from "../../../features/connections/connections-page.tsx";
