export interface Piece {
  text: string;
  escaped: boolean;
}

/** Whatever draws nothing, looks like a space or reorders its neighbours. U+2800 is the blank braille cell. */
export const HIDDEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

function escapeOf(character: string): string {
  return `\\u{${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}}`;
}

/** Cuts text into what can be shown as it is, and escapes for the rest. */
export function reveal(text: string): Piece[] {
  const pieces: Piece[] = [];
  for (const [index, part] of text.split(HIDDEN).entries()) {
    const last = pieces.at(-1);
    if (index % 2 === 0) {
      if (part) pieces.push({ text: part, escaped: false });
    } else if (last?.escaped) last.text += escapeOf(part);
    else pieces.push({ text: escapeOf(part), escaped: true });
  }
  return pieces;
}

export function revealText(text: string): string {
  return reveal(text)
    .map((piece) => piece.text)
    .join("");
}
