export { NotFoundPage as default } from "../features/shell/fault-pages.tsx";
