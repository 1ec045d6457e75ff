export { HIDDEN, type Piece, reveal, revealText } from "@remit/core/report";
