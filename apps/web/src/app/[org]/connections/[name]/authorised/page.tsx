export { AuthorisedPage as default } from "../../../../../features/connections/authorised-page.tsx";
