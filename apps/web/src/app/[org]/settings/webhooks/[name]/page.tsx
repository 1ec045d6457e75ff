export { WebhookPage as default } from "../../../../../features/webhooks/webhook-page.tsx";
