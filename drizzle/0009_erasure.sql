-- The only way to take content out of the ledger. It runs as the owner, whom row-level security binds to the caller's
-- tenant, and only for a sealed run whose erasure is on record.
CREATE FUNCTION erase_run(target uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
  erasure integer;
BEGIN
  SELECT r.seq INTO STRICT erasure FROM erasures r
    JOIN streams s ON s.id = r.run_id AND s.sealed
    JOIN events e ON e.stream = r.org_id AND e.seq = r.seq AND e.type = 'run.erased'
    JOIN event_payloads p ON p.stream = e.stream AND p.seq = e.seq
    WHERE r.run_id = target AND p.canonical::json->>'run_id' = target::text;
  IF EXISTS (
    SELECT FROM legal_holds h, runs r WHERE r.id = target AND h.lifted_at IS NULL
      AND coalesce(h.run_id, r.id) = r.id AND coalesce(h.repository_id, r.repository_id) = r.repository_id
  ) THEN RAISE EXCEPTION 'the run is under a legal hold'; END IF;

  -- The first payload holds only ids and the RunSpec's hash.
  DELETE FROM event_payloads WHERE stream = target AND seq > 1;
  DELETE FROM event_payloads p USING erased_copies c, events e
    WHERE c.erased_by = erasure AND p.stream = c.org_id AND p.seq = c.seq
      AND e.stream = p.stream AND e.seq = p.seq AND p.canonical::json->>'run_id' = target::text AND e.type <> 'run.erased';
  DELETE FROM run_tasks WHERE run_id = target;
  DELETE FROM artifact_releases WHERE run_id = target;
  DELETE FROM artifacts WHERE run_id = target;
  UPDATE votes SET note = NULL, grant_request = NULL WHERE approval_id IN (SELECT id FROM approvals WHERE run_id = target);
END $$;

REVOKE ALL ON FUNCTION erase_run FROM PUBLIC;
GRANT EXECUTE ON FUNCTION erase_run TO remit_tenants;
