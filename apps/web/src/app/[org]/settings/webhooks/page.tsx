export { WebhooksPage as default } from "../../../../features/webhooks/webhooks-page.tsx";
