export { RedactionPage as default } from "../../../../features/redaction/redaction-page.tsx";
