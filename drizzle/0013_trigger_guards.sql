ALTER TABLE triggers FORCE ROW LEVEL SECURITY;
ALTER TABLE receipts FORCE ROW LEVEL SECURITY;
GRANT SELECT, INSERT, UPDATE ON triggers TO remit_tenants;
GRANT SELECT, INSERT, DELETE, UPDATE (payload, repeats) ON receipts TO remit_tenants;
--> statement-breakpoint
GRANT SELECT (org_id, id, due_at, archived_at) ON triggers TO remit_sweeps;
CREATE POLICY sweeps ON triggers FOR SELECT TO remit_sweeps USING (true);
-- The policy tells a sweep which receipts still keep something, so that it needs no right to read a payload.
GRANT SELECT (org_id, created_at) ON receipts TO remit_sweeps;
CREATE POLICY sweeps ON receipts FOR SELECT TO remit_sweeps USING (payload IS NOT NULL OR run_id IS NULL);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

CREATE FUNCTION due_schedules() RETURNS TABLE (org_id uuid, id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  -- One organisation's many schedules must not make another's late.
  SELECT t.org_id, t.id FROM triggers t WHERE t.due_at <= now() AND t.archived_at IS NULL
  ORDER BY row_number() OVER (PARTITION BY t.org_id ORDER BY t.due_at), t.due_at LIMIT 200
$$;

CREATE FUNCTION ageing_receipts(days integer) RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT DISTINCT r.org_id FROM receipts r WHERE r.created_at < now() - make_interval(days => days)
$$;

REVOKE ALL ON FUNCTION due_schedules, ageing_receipts FROM PUBLIC;
GRANT EXECUTE ON FUNCTION due_schedules, ageing_receipts TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
