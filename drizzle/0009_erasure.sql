-- So that erasure can tell whether another run needs an upload, without reading every RunSpec. PostgreSQL cannot take a
-- member from JSON that holds a NUL anywhere.
ALTER TABLE run_specs ADD COLUMN upload_id uuid
  GENERATED ALWAYS AS ((replace(canonical, '\u0000', '\u0001')::json #>> '{source,upload_id}')::uuid) STORED;
CREATE INDEX run_specs_upload ON run_specs (org_id, upload_id) WHERE upload_id IS NOT NULL;
--> statement-breakpoint
-- The only way to take content out of the ledger. It runs as the owner, whom row-level security binds to the caller's
-- tenant, and only for a sealed run whose erasure is on record.
CREATE FUNCTION erase_run(target uuid) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
  run runs;
  erasure json;
  last_seq integer;
BEGIN
  SELECT * INTO STRICT run FROM runs WHERE id = target;
  -- No payload is parsed in a WHERE clause, where the planner could reach another one, and fail on a NUL in it.
  SELECT p.canonical::json, s.seq INTO erasure, last_seq FROM erasures r
    JOIN streams s ON s.id = r.run_id AND s.sealed
    JOIN events e ON e.stream = r.org_id AND e.seq = r.seq AND e.type = 'run.erased'
    JOIN event_payloads p ON p.stream = e.stream AND p.seq = e.seq
    WHERE r.run_id = target;
  IF (erasure->>'run_id' = target::text AND erasure->>'events' = last_seq::text) IS NOT TRUE THEN
    RAISE EXCEPTION 'the run is not sealed, or its erasure is not on record';
  END IF;
  IF EXISTS (
    SELECT FROM legal_holds h WHERE h.lifted_at IS NULL
      AND coalesce(h.run_id, run.id) = run.id AND coalesce(h.repository_id, run.repository_id) = run.repository_id
  ) THEN RAISE EXCEPTION 'the run is under a legal hold'; END IF;

  -- The first payload holds only ids and the RunSpec's hash.
  DELETE FROM event_payloads WHERE stream = target AND seq > 1;
  WITH listed AS MATERIALIZED (
    SELECT p.seq, p.canonical FROM event_payloads p JOIN events e ON e.stream = p.stream AND e.seq = p.seq
      WHERE p.stream = run.org_id AND e.type IN ('approval.answered', 'artifact.released')
        AND p.seq = ANY (ARRAY(SELECT json_array_elements_text(erasure->'copies')::integer))
  )
  DELETE FROM event_payloads WHERE stream = run.org_id
    AND seq = ANY (ARRAY(SELECT seq FROM listed WHERE canonical::json->>'run_id' = target::text));
  DELETE FROM run_tasks WHERE run_id = target;
  DELETE FROM artifact_releases WHERE run_id = target;
  DELETE FROM artifacts WHERE run_id = target;
  UPDATE votes SET note = NULL, grant_request = NULL WHERE approval_id IN (SELECT id FROM approvals WHERE run_id = target);
  UPDATE approvals SET suggested_patterns = NULL, command_grant = NULL WHERE run_id = target;
  -- A digest with no salt would let someone test a guess at a prompt.
  UPDATE exchanges SET sub_agent = NULL, body_digest = '', prompt_digest = '' WHERE run_id = target;
  UPDATE tool_calls SET model_call_id = '' WHERE run_id = target;
  UPDATE runs SET stop = NULL, model_failure = NULL, outcome = json_build_object('code', outcome->>'code', 'message', '')
    WHERE id = target;
  -- Also an earlier upload of the same bytes, such as one whose run was refused, which would keep the file.
  DELETE FROM uploads u USING run_specs own, uploads used
    WHERE own.run_id = target AND used.id = own.upload_id AND u.sha256 = used.sha256 AND u.created_at <= run.created_at
      AND NOT EXISTS (
        SELECT FROM run_specs s WHERE s.upload_id = u.id AND NOT EXISTS (SELECT FROM erasures r WHERE r.run_id = s.run_id)
      );
END $$;

REVOKE ALL ON FUNCTION erase_run FROM PUBLIC;
GRANT EXECUTE ON FUNCTION erase_run TO remit_tenants;
--> statement-breakpoint
-- This stops erase_organisation, the only thing that deletes a hold.
CREATE FUNCTION refuse_under_hold() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'the organisation is under a legal hold';
END $$;
REVOKE ALL ON FUNCTION refuse_under_hold FROM PUBLIC;
CREATE TRIGGER legal_holds_stay BEFORE DELETE ON legal_holds
  FOR EACH ROW WHEN (OLD.lifted_at IS NULL) EXECUTE FUNCTION refuse_under_hold();
