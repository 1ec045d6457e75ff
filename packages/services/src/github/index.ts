export { GITHUB_TOPIC } from "./rows.ts";
export { beginTurn, renewTurn, type Turn } from "./turn.ts";
export { workTurn } from "./work.ts";
