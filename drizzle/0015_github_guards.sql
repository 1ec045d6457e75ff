DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['github_apps', 'github_events', 'github_replies', 'github_setups'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT ON %I TO remit_tenants', name);
  END LOOP;
END $$;
GRANT UPDATE ON github_apps, github_events, github_replies TO remit_tenants;
GRANT DELETE ON github_events, github_setups TO remit_tenants;
--> statement-breakpoint
GRANT SELECT (org_id, connection_id, busy_until) ON github_apps TO remit_sweeps;
GRANT SELECT (org_id, connection_id, due_at) ON github_events, github_replies TO remit_sweeps;
CREATE POLICY sweeps ON github_apps FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON github_events FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON github_replies FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

CREATE FUNCTION due_github_apps() RETURNS TABLE (org_id uuid, id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT a.org_id, a.connection_id FROM github_apps a
  WHERE (a.busy_until IS NULL OR a.busy_until <= now()) AND (a.org_id, a.connection_id) IN (
    SELECT e.org_id, e.connection_id FROM github_events e WHERE e.due_at <= now()
    UNION ALL SELECT r.org_id, r.connection_id FROM github_replies r WHERE r.due_at <= now()
  )
  -- Whichever had its last turn longest ago.
  ORDER BY a.busy_until NULLS FIRST LIMIT 1000
$$;

REVOKE ALL ON FUNCTION due_github_apps FROM PUBLIC;
GRANT EXECUTE ON FUNCTION due_github_apps TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
