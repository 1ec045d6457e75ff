export { ConnectionPage as default } from "../../../../features/connections/connection-page.tsx";
