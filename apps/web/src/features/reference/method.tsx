import type { ReactNode } from "react";
import { type Tone, TONES } from "../../components/badge.tsx";

const METHOD_TONES: Record<string, Tone> = { GET: "accent", POST: "good", DELETE: "bad" };

export function Method({ children }: { children: string }): ReactNode {
  const tone = TONES[METHOD_TONES[children] ?? "wait"];
  return (
    <span className={`w-12 shrink-0 rounded text-center font-mono text-[0.6875rem]/5 font-semibold ${tone}`}>
      {children}
    </span>
  );
}
