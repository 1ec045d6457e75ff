export { CreatedPage as default } from "../../../../features/github/created-page.tsx";
