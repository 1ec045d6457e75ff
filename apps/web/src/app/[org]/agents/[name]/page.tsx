export { AgentPage as default } from "../../../../features/agents/agent-page.tsx";
