export { DrillPage as default } from "../../../../../features/drills/drill-page.tsx";
