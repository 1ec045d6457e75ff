export { FirstPage as default } from "../../features/guide/first-page.tsx";
