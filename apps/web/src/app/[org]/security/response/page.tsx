export { ResponsePage as default } from "../../../../features/security/response-page.tsx";
