export { HIDDEN, reveal, revealText } from "@remit/core/report";
