-- drizzle-kit enables row-level security but does not force it, which would leave the owner unbound.
DO $$
DECLARE name regclass;
BEGIN
  FOR name IN SELECT oid FROM pg_class WHERE relrowsecurity LOOP
    EXECUTE format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', name);
  END LOOP;
END $$;
--> statement-breakpoint
GRANT USAGE ON SCHEMA auth TO remit_identity;
GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA auth TO remit_identity;

GRANT SELECT ON ALL TABLES IN SCHEMA public TO remit_tenants;
GRANT INSERT ON agent_versions, policy_versions, run_specs, run_tasks, artifacts, uploads, usage, votes, data_keys
  TO remit_tenants;
GRANT INSERT, UPDATE ON organisations, teams, members, tokens, connections, policies, agents, repositories, runs,
  exchanges, tool_calls, approvals TO remit_tenants;
GRANT INSERT, DELETE ON role_grants, outbox, idempotency_keys TO remit_tenants;
--> statement-breakpoint
-- The only way into the ledger. It runs as the owner, whom row-level security binds to the caller's tenant too.
CREATE FUNCTION append_events(target uuid, batch json) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
  head streams;
  item record;
  moment timestamptz;
  payload_hash bytea;
  hash_of_event bytea;
BEGIN
  INSERT INTO streams (id, seq, hash, sealed) VALUES (target, 0, decode(repeat('00', 32), 'hex'), false)
    ON CONFLICT DO NOTHING;
  SELECT * INTO STRICT head FROM streams WHERE id = target FOR NO KEY UPDATE;
  -- Read after the lock, so that time does not run backwards within a stream.
  moment := date_trunc('milliseconds', clock_timestamp());

  FOR item IN SELECT * FROM json_to_recordset(batch) AS given (type text, actor text, salt text, payload text) LOOP
    IF head.sealed THEN RAISE EXCEPTION 'stream % is sealed', target; END IF;
    head.seq := head.seq + 1;
    payload_hash := sha256(decode(item.salt, 'hex') || convert_to(item.payload, 'UTF8'));
    -- RFC 8785: members in order of their names, and no white space.
    hash_of_event := sha256(convert_to(format(
      '{"actor":%s,"at":"%s","org":"%s","payload_hash":"%s","prev_hash":"%s","seq":%s,"stream":"%s","type":%s,"v":1}',
      item.actor, to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), head.org_id,
      encode(payload_hash, 'hex'), encode(head.hash, 'hex'), head.seq, target, to_json(item.type)), 'UTF8'));
    INSERT INTO events (stream, seq, v, at, type, actor, payload_hash, prev_hash, hash)
      VALUES (target, head.seq, 1, moment, item.type, item.actor::json, payload_hash, head.hash, hash_of_event);
    INSERT INTO event_payloads (stream, seq, salt, canonical)
      VALUES (target, head.seq, decode(item.salt, 'hex'), item.payload);
    head.hash := hash_of_event;
    head.sealed := item.type = 'run.finished';
  END LOOP;

  UPDATE streams SET seq = head.seq, hash = head.hash, sealed = head.sealed WHERE id = target;
  RETURN head.seq;
END $$;
--> statement-breakpoint
-- remit_sweeps cannot log in. It owns the functions below, and sees across tenants only these columns.
GRANT SELECT (id, slug, name) ON organisations TO remit_sweeps;
GRANT SELECT (org_id, user_id, active) ON members TO remit_sweeps;
GRANT SELECT (org_id, id, lease_id, lease_until) ON runs TO remit_sweeps;
GRANT SELECT, UPDATE (due_at) ON outbox TO remit_sweeps;
CREATE POLICY sweeps ON organisations FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON members FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON runs FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON outbox TO remit_sweeps USING (true);

CREATE FUNCTION organisation_id(wanted text) RETURNS uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT id FROM organisations WHERE slug = wanted
$$;

CREATE FUNCTION organisations_of(person text) RETURNS TABLE (id uuid, slug text, name text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT o.id, o.slug, o.name FROM members m JOIN organisations o ON o.id = m.org_id
  WHERE m.user_id = person AND m.active ORDER BY o.slug
$$;

CREATE FUNCTION claim_jobs(most integer, retry_seconds integer) RETURNS TABLE (id uuid, org_id uuid, job json)
LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
  WITH due AS MATERIALIZED (
    SELECT o.org_id, o.id FROM outbox o WHERE o.due_at <= now() + interval '1 millisecond'
    ORDER BY o.due_at LIMIT most FOR UPDATE SKIP LOCKED
  )
  UPDATE outbox o SET due_at = now() + make_interval(secs => retry_seconds)
  FROM due WHERE o.org_id = due.org_id AND o.id = due.id RETURNING o.id, o.org_id, o.job
$$;

CREATE FUNCTION lapsed_runs() RETURNS TABLE (org_id uuid, run_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT r.org_id, r.id FROM runs r WHERE r.lease_id IS NOT NULL AND r.lease_until < now() LIMIT 100
$$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA public FROM PUBLIC;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA public TO remit_tenants;
-- A role must be able to create in a schema to be given something in it.
GRANT CREATE ON SCHEMA public TO remit_sweeps;
ALTER FUNCTION organisation_id OWNER TO remit_sweeps;
ALTER FUNCTION organisations_of OWNER TO remit_sweeps;
ALTER FUNCTION claim_jobs OWNER TO remit_sweeps;
ALTER FUNCTION lapsed_runs OWNER TO remit_sweeps;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
