DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['webhooks', 'deliveries', 'delivery_attempts', 'notices'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT ON %I TO remit_tenants', name);
  END LOOP;
END $$;
GRANT UPDATE ON webhooks, deliveries, notices TO remit_tenants;
GRANT DELETE ON deliveries, notices TO remit_tenants;
--> statement-breakpoint
GRANT SELECT (closed_at) ON organisations TO remit_sweeps;
GRANT SELECT (org_id, id, stopped_at, archived_at, rest_until) ON webhooks TO remit_sweeps;
GRANT SELECT (org_id, webhook_id, created_at, due_at) ON deliveries TO remit_sweeps;
GRANT SELECT (org_id, created_at, due_at) ON notices TO remit_sweeps;
GRANT SELECT (org_id, secret_set_at, stale_reported, revoked_at, archived_at) ON connections TO remit_sweeps;
CREATE POLICY sweeps ON webhooks FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON deliveries FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON notices FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY secret_sweeps ON connections FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

CREATE FUNCTION due_webhooks() RETURNS TABLE (org_id uuid, id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  -- One probe for each endpoint, however long its backlog is.
  SELECT w.org_id, w.id FROM webhooks w JOIN organisations o ON o.id = w.org_id,
    LATERAL (SELECT min(d.due_at) AS at FROM deliveries d WHERE d.org_id = w.org_id AND d.webhook_id = w.id) due
  WHERE due.at <= now() AND o.closed_at IS NULL AND w.stopped_at IS NULL AND w.archived_at IS NULL
    AND (w.rest_until IS NULL OR w.rest_until <= now())
  ORDER BY row_number() OVER (PARTITION BY w.org_id ORDER BY due.at), due.at LIMIT 2000
$$;

CREATE FUNCTION due_notices() RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT n.org_id FROM notices n JOIN organisations o ON o.id = n.org_id
  WHERE n.due_at <= now() AND o.closed_at IS NULL GROUP BY n.org_id ORDER BY min(n.due_at) LIMIT 2000
$$;

CREATE FUNCTION ageing_deliveries(days integer) RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT w.org_id FROM webhooks w WHERE EXISTS (
    SELECT FROM deliveries d
    WHERE d.org_id = w.org_id AND d.webhook_id = w.id AND d.created_at < now() - make_interval(days => days)
  )
  UNION SELECT n.org_id FROM notices n WHERE n.created_at < now() - make_interval(days => days)
$$;

CREATE FUNCTION ageing_secrets(days integer) RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT DISTINCT c.org_id FROM connections c JOIN organisations o ON o.id = c.org_id
  WHERE c.secret_set_at < now() - make_interval(days => days) AND c.stale_reported IS DISTINCT FROM c.secret_set_at
    AND c.revoked_at IS NULL AND c.archived_at IS NULL AND o.closed_at IS NULL
$$;

REVOKE ALL ON FUNCTION due_webhooks, due_notices, ageing_deliveries, ageing_secrets FROM PUBLIC;
GRANT EXECUTE ON FUNCTION due_webhooks, due_notices, ageing_deliveries, ageing_secrets TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
