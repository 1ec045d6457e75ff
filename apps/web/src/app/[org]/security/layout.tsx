export { SecurityFrame as default } from "../../../features/security/security-frame.tsx";
