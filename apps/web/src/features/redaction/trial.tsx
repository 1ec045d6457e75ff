import { Slug } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { AgentBlock } from "../../components/agent-text.tsx";
import { TextArea } from "../../components/fields.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { useRead } from "../../lib/queries.ts";
import { useDebounced } from "../../lib/use-debounced.ts";

const SETTLE_MS = 300;

/** Shows how the server would record a text, with the saved patterns and one more if that is given. */
export function Trial({ name = "", pattern = "" }: { name?: string; pattern?: string }): ReactNode {
  const [typed, setTyped] = useState("");
  const [text, extra] = [useDebounced(typed, SETTLE_MS), useDebounced(pattern, SETTLE_MS)];
  const named = Slug.safeParse(useDebounced(name, SETTLE_MS)).data;
  const { data, error } = useRead(
    "tryRedaction",
    { text, pattern: extra || undefined, name: named },
    { enabled: text !== "", gcTime: 0, retry: false },
  );
  return (
    <div className="space-y-2">
      <TextArea
        label="Sample text"
        hint="It is not stored. Use a made-up value all the same."
        rows={3}
        maxLength={20_000}
        spellCheck={false}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <ErrorNotice error={error} />
      <div role="status" aria-label="As recorded" className="space-y-1 empty:hidden">
        {data && (
          <>
            <p className="font-medium">{data.text === text ? "Nothing in it is hidden" : "It is recorded as"}</p>
            {data.text !== text && <AgentBlock>{data.text}</AgentBlock>}
          </>
        )}
      </div>
    </div>
  );
}
