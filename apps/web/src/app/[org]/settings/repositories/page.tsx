export { RepositoriesPage as default } from "../../../../features/repositories/repositories-page.tsx";
