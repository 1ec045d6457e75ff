export { ManifestsPage as default } from "../../../../features/trust/manifests-page.tsx";
