export { RetentionPage as default } from "../../../../features/forgetting/retention-page.tsx";
