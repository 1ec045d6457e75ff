export { FailureModesPage as default } from "../../../../features/security/failure-modes-page.tsx";
