import type { AgentDocument, Connection } from "@remit/contracts";
import type { ReactNode } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Input, More, Select, TextArea } from "../../components/fields.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useViewer } from "../../lib/viewer.ts";

type Reach = Pick<AgentDocument, "connections" | "personal_connections" | "only_tools" | "setup" | "notes" | "image">;

const someOf = (items: string[]): string[] | undefined => (items.length > 0 ? items : undefined);
const linesOf = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);

export function reachIn(values: FormValues, before: AgentDocument | undefined): Reach {
  const typed = linesOf(values.text("setup"));
  const old = before?.setup?.commands ?? [];
  // One command can span lines, which this form cannot tell from several.
  const commands = someOf(typed.join("\n") === old.flatMap(linesOf).join("\n") ? old : typed);
  return {
    connections: someOf(values.all("connections")),
    personal_connections: values.checked("personal_connections") || undefined,
    only_tools: someOf(values.words("only_tools")),
    notes: values.checked("notes") || undefined,
    image: values.optional("image"),
    setup: commands && { ...before?.setup, commands, hosts: values.words("setup_hosts") },
  };
}

/** What an agent is given besides its model: tools, packages and set-up. */
export function ReachFields({
  document,
  connections,
}: {
  document?: AgentDocument;
  connections: Connection[];
}): ReactNode {
  const named = document?.connections ?? [];
  const offered = connections.filter(({ type, person }) => !person && (type === "mcp" || type === "registry"));
  // One that the viewer cannot see must not drop out unnoticed.
  const names = [...new Set([...named, ...offered.map(({ name }) => name)])];
  const images = [...new Set([...useViewer().images, ...(document?.image ? [document.image] : [])])];
  const isUsed = named.length > 0 || document?.personal_connections || document?.only_tools !== undefined;
  return (
    <>
      {images.length > 0 && (
        <Select
          label="Image"
          name="image"
          defaultValue={document?.image}
          hint="The programs that its sandbox has. The operator keeps this list."
        >
          <option value="">Remit’s own</option>
          {images.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
      <Checkbox
        label="Notes"
        name="notes"
        defaultChecked={document?.notes}
        hint="It can keep notes between its runs on a repository. People read them under Security."
      />
      <More title="Tools and package registries" open={isUsed}>
        {names.length === 0 && <p className="text-muted">Add an MCP server or a registry on the Connections page.</p>}
        {names.map((name) => (
          <Checkbox
            key={name}
            label={name}
            name="connections"
            value={name}
            defaultChecked={named.includes(name)}
            hint={offered.find((one) => one.name === name)?.base_url}
          />
        ))}
        <Checkbox
          label="Personal connections"
          name="personal_connections"
          defaultChecked={document?.personal_connections}
          hint="Whoever starts a run may add their own model key, MCP server or registry."
        />
        <Input
          label="Only these tools"
          name="only_tools"
          placeholder="e.g. mcp__tickets__get_*"
          defaultValue={document?.only_tools?.join(" ")}
          hint="Leave it blank for all of them. The policy still decides each call."
        />
      </More>
      <More title="Setup" open={document?.setup !== undefined}>
        <TextArea
          label="Setup commands"
          name="setup"
          rows={2}
          placeholder="e.g. npm ci"
          spellCheck={false}
          defaultValue={document?.setup?.commands.join("\n")}
          hint="One on each line. They run in the sandbox before the model is called."
        />
        <Input
          label="Setup hosts"
          name="setup_hosts"
          placeholder="e.g. packages.example.com"
          defaultValue={document?.setup?.hosts.join(" ")}
          hint="What those commands may reach. The agent itself may not."
        />
      </More>
    </>
  );
}
