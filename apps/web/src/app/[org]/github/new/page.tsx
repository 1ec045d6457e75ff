export { NewAppPage as default } from "../../../../features/github/new-app-page.tsx";
