export { ApprovalPage as default } from "../../../../features/approvals/approval-page.tsx";
