import type { ReactNode } from "react";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { useArchivedRepositories } from "../../lib/repositories.ts";
import { usePurge } from "./purge.tsx";

function ArchivedRow({ name }: { name: string }): ReactNode {
  const { button, outcome } = usePurge(name);
  return (
    <Row title={name} actions={button}>
      {outcome}
    </Row>
  );
}

export function ArchivedRepositories(): ReactNode {
  const archived = useArchivedRepositories();
  if (archived.length === 0) return null;
  return (
    <Panel title="Archived" about="No run can start on these. Their earlier runs are kept until they are erased.">
      <Rows>
        {archived.map(({ name }) => (
          <ArchivedRow key={name} name={name} />
        ))}
      </Rows>
    </Panel>
  );
}
