export { HomePage as default } from "../features/auth/home-page.tsx";
