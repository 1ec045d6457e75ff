export { NewRunPage as default } from "../../../../features/runs/new-run-page.tsx";
