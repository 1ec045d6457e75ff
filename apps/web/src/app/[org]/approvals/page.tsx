export { InboxPage as default } from "../../../features/approvals/inbox-page.tsx";
