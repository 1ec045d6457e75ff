export { FirstSecurityPage as default } from "../../../features/security/security-frame.tsx";
