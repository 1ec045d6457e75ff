DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['digest_cursors', 'search_calls', 'search_entries', 'daily_verdicts', 'daily_spend'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO remit_tenants', name);
  END LOOP;
END $$;
--> statement-breakpoint
GRANT SELECT (org_id, position) ON digest_cursors TO remit_sweeps;
GRANT SELECT (org_id, book, number, keys) ON search_entries TO remit_sweeps;
CREATE POLICY sweeps ON digest_cursors FOR SELECT TO remit_sweeps USING (true);
CREATE POLICY sweeps ON search_entries FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

CREATE FUNCTION undigested_logs() RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT o.id FROM organisations o LEFT JOIN digest_cursors c ON c.org_id = o.id
  WHERE (SELECT max(l.position) FROM log_leaves l WHERE l.org_id = o.id) > coalesce(c.position, 0)
$$;

-- Under a tenant's policy PostgreSQL would not use the index of keys, whose operators are not leakproof. This gives only
-- numbers, of the caller's tenant, and whatever they name is then read under row-level security.
-- The tenant is compared outside the materialized part, so that the planner has no other index to choose.
CREATE FUNCTION search_numbers(wanted text, all_of integer[], any_of integer[], lowest integer, highest integer, most integer)
RETURNS integer[] LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = public, pg_temp SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  RETURN ARRAY(
    WITH keyed AS MATERIALIZED (
      SELECT e.org_id, e.book, e.number FROM search_entries e WHERE e.keys @> all_of AND (any_of IS NULL OR e.keys && any_of)
    )
    SELECT k.number FROM keyed k
    WHERE k.org_id = nullif(current_setting('app.org_id', true), '')::uuid AND k.book = wanted
      AND k.number BETWEEN lowest AND highest
    ORDER BY k.number DESC LIMIT most
  );
END $$;

REVOKE ALL ON FUNCTION undigested_logs, search_numbers FROM PUBLIC;
GRANT EXECUTE ON FUNCTION undigested_logs, search_numbers TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
