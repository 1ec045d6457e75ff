export { GuidePage as default } from "../../../features/guide/guide-page.tsx";
