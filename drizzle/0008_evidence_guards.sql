DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['artifact_releases', 'erased_copies', 'erasures', 'legal_holds', 'checkpoints', 'log_keys',
    'log_leaves', 'log_states'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT ON %I TO remit_tenants', name);
  END LOOP;
END $$;
GRANT UPDATE ON log_states TO remit_tenants;
GRANT UPDATE (lifted_at) ON legal_holds TO remit_tenants;
--> statement-breakpoint
-- These two run as the owner, whom row-level security binds to the caller's tenant.
CREATE FUNCTION mark_streams_logged() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
  UPDATE streams s SET logged = true WHERE s.sealed AND NOT s.logged
    AND EXISTS (SELECT FROM log_leaves l WHERE l.org_id = s.org_id AND l.stream = s.id AND l.seq = s.seq)
$$;

-- For a new log, whose key must have been added in this same transaction. No event is touched.
CREATE FUNCTION cut_log(kept bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM log_keys WHERE xmin = pg_current_xact_id()::xid) THEN
    RAISE EXCEPTION 'no new log has been started';
  END IF;
  DELETE FROM log_leaves WHERE position > kept;
  UPDATE streams SET logged = false WHERE logged;
END $$;

REVOKE ALL ON FUNCTION mark_streams_logged, cut_log FROM PUBLIC;
GRANT EXECUTE ON FUNCTION mark_streams_logged, cut_log TO remit_tenants;
--> statement-breakpoint
GRANT SELECT (org_id, id, seq, logged) ON streams TO remit_sweeps;
GRANT SELECT (org_id, position, stream, seq) ON log_leaves TO remit_sweeps;
GRANT SELECT (org_id, number, size) ON checkpoints TO remit_sweeps;
GRANT SELECT (org_id, refusal, check_due_at, checking_until) ON log_states TO remit_sweeps;
GRANT SELECT (retention_days) ON organisations TO remit_sweeps;
CREATE POLICY sweeps ON streams FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON log_leaves FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON checkpoints FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON log_states FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

-- It reads one row for each organisation and each live run, so writers need leave no note for the signer.
CREATE FUNCTION unsigned_logs(stopped_too boolean) RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT DISTINCT s.org_id FROM streams s
  WHERE NOT s.logged AND s.seq > 0
    AND coalesce(
      (SELECT l.position FROM log_leaves l WHERE l.org_id = s.org_id AND l.stream = s.id AND l.seq = s.seq)
        > coalesce((SELECT c.size FROM checkpoints c WHERE c.org_id = s.org_id ORDER BY c.number DESC LIMIT 1), 0),
      true)
    AND (stopped_too OR NOT EXISTS (SELECT FROM log_states t WHERE t.org_id = s.org_id AND t.refusal IS NOT NULL))
$$;

CREATE FUNCTION unchecked_logs() RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT t.org_id FROM log_states t WHERE t.check_due_at <= now() AND (t.checking_until > now()) IS NOT TRUE
  ORDER BY t.check_due_at
$$;

CREATE FUNCTION expiring_organisations() RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT o.id FROM organisations o WHERE o.retention_days IS NOT NULL
$$;

REVOKE ALL ON FUNCTION unsigned_logs, unchecked_logs, expiring_organisations FROM PUBLIC;
GRANT EXECUTE ON FUNCTION unsigned_logs, unchecked_logs, expiring_organisations TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
