export { DrillsPage as default } from "../../../../features/drills/drills-page.tsx";
