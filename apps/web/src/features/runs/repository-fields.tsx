import type { Repository } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Input, Select } from "../../components/fields.tsx";
import { useViewer } from "../../lib/viewer.ts";

export function RepositoryFields({ repositories }: { repositories: Repository[] }): ReactNode {
  const open = useViewer().organisation.allow_new_repositories;
  const [name, setName] = useState(repositories.find(({ url }) => url)?.name ?? "");
  const chosen = repositories.find((repository) => repository.name === name);
  const local = (
    <>
      For a folder on your machine, use <code>remit run --repo PATH</code>.
    </>
  );
  return (
    <>
      <Select
        label="Repository"
        name="repository"
        value={name}
        onChange={({ target }) => setName(target.value)}
        hint={
          chosen?.url ? `${chosen.url}${chosen.connection ? `, by the connection ${chosen.connection}` : ""}` : local
        }
        required={!open}
      >
        {repositories.map(({ id, name: option, url }) => (
          <option key={id} value={option} disabled={!url}>
            {url ? option : `${option} (uploaded; runs from the command line only)`}
          </option>
        ))}
        <option value="" disabled={!open}>
          {open ? "A new address…" : "An admin has turned off new addresses"}
        </option>
      </Select>

      <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">
        {!chosen && open && (
          <Input
            label="Git address"
            name="url"
            type="url"
            placeholder="https://git.example.com/team/project.git"
            required
          />
        )}
        <Input label="Branch, tag or commit" name="ref" placeholder="The default branch" />
      </div>
    </>
  );
}
