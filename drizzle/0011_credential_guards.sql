DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['asked_hosts', 'mcp_sessions', 'oauth_flows', 'publications'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT ON %I TO remit_tenants', name);
  END LOOP;
END $$;
GRANT DELETE ON asked_hosts, mcp_sessions, oauth_flows TO remit_tenants;
GRANT UPDATE ON mcp_sessions, publications TO remit_tenants;
-- A data key is wrapped again when the root key is rotated.
GRANT UPDATE (root_key_id, wrapped) ON data_keys TO remit_tenants;
--> statement-breakpoint
GRANT SELECT (org_id, id, due_at) ON publications TO remit_sweeps;
CREATE POLICY sweeps ON publications FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

CREATE FUNCTION due_publications() RETURNS TABLE (org_id uuid, id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT p.org_id, p.id FROM publications p WHERE p.due_at <= now() ORDER BY p.due_at LIMIT 1000
$$;

REVOKE ALL ON FUNCTION due_publications FROM PUBLIC;
GRANT EXECUTE ON FUNCTION due_publications TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
--> statement-breakpoint
ALTER FUNCTION erase_run RENAME TO erase_run_stream;
REVOKE ALL ON FUNCTION erase_run_stream FROM remit_tenants;

CREATE FUNCTION erase_run(target uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE erasure json;
BEGIN
  -- It refuses a run that may not be erased.
  PERFORM erase_run_stream(target);
  SELECT p.canonical::json INTO STRICT erasure FROM erasures r
    JOIN event_payloads p ON p.stream = r.org_id AND p.seq = r.seq WHERE r.run_id = target;
  WITH listed AS MATERIALIZED (
    SELECT p.seq, p.canonical FROM event_payloads p JOIN events e ON e.stream = p.stream AND e.seq = p.seq
      WHERE p.stream = p.org_id AND e.type IN ('publish.decision', 'publish.approval_voted', 'publish.finished')
        AND p.seq = ANY (ARRAY(SELECT json_array_elements_text(erasure->'copies')::integer))
  )
  DELETE FROM event_payloads WHERE stream = org_id
    AND seq = ANY (ARRAY(SELECT seq FROM listed WHERE canonical::json->>'run_id' = target::text));
  UPDATE publications SET title = NULL, input = NULL, problem = NULL WHERE run_id = target;
END $$;

REVOKE ALL ON FUNCTION erase_run FROM PUBLIC;
GRANT EXECUTE ON FUNCTION erase_run TO remit_tenants;
