export { ManifestPage as default } from "../../../../../features/trust/manifest-page.tsx";
