export { ReferencePage as default } from "../../../features/reference/reference-page.tsx";
