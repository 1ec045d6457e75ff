DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['incidents', 'sightings', 'stops', 'response_settings'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT ON %I TO remit_tenants', name);
  END LOOP;
END $$;
GRANT UPDATE ON incidents, response_settings TO remit_tenants;
GRANT DELETE ON stops TO remit_tenants;
-- Each refused sign-in counts those before it, and anyone can cause one.
CREATE INDEX events_refused_sign_ins ON events (org_id, at) WHERE type = 'member.sign_in_refused';
--> statement-breakpoint
GRANT SELECT (org_id, id, due_at) ON incidents TO remit_sweeps;
CREATE POLICY sweeps ON incidents FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

CREATE FUNCTION due_incidents() RETURNS TABLE (org_id uuid, id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT i.org_id, i.id FROM incidents i JOIN organisations o ON o.id = i.org_id
  WHERE i.due_at <= now() AND o.closed_at IS NULL
  ORDER BY row_number() OVER (PARTITION BY i.org_id ORDER BY i.due_at), i.due_at LIMIT 2000
$$;

REVOKE ALL ON FUNCTION due_incidents FROM PUBLIC;
GRANT EXECUTE ON FUNCTION due_incidents TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
