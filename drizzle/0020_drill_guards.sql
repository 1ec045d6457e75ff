DO $$
DECLARE name text;
BEGIN
  FOREACH name IN ARRAY ARRAY['drills', 'drill_plays', 'reviews', 'sign_offs'] LOOP
    EXECUTE format('ALTER TABLE %I FORCE ROW LEVEL SECURITY', name);
    EXECUTE format('GRANT SELECT, INSERT ON %I TO remit_tenants', name);
  END LOOP;
END $$;
GRANT UPDATE (status, finished_at) ON drills TO remit_tenants;
GRANT UPDATE (findings, problem) ON drill_plays TO remit_tenants;
GRANT UPDATE (remind_at) ON reviews TO remit_tenants;
--> statement-breakpoint
GRANT SELECT (drill_due_at, review_due_at) ON organisations TO remit_sweeps;
GRANT SELECT (org_id, remind_at) ON reviews TO remit_sweeps;
CREATE POLICY sweeps ON reviews FOR SELECT TO remit_sweeps USING (true);
GRANT CREATE ON SCHEMA public TO remit_sweeps;
SET LOCAL ROLE remit_sweeps;

-- After an upgrade every organisation is due at once, so a sweep takes only some.
CREATE FUNCTION due_drills() RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT o.id FROM organisations o WHERE o.drill_due_at <= now() AND o.closed_at IS NULL ORDER BY o.drill_due_at LIMIT 20
$$;

CREATE FUNCTION due_reviews() RETURNS TABLE (org_id uuid)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
  SELECT o.id FROM organisations o WHERE o.closed_at IS NULL
    AND (o.review_due_at <= now() OR o.id IN (SELECT r.org_id FROM reviews r WHERE r.remind_at <= now())) LIMIT 500
$$;

REVOKE ALL ON FUNCTION due_drills, due_reviews FROM PUBLIC;
GRANT EXECUTE ON FUNCTION due_drills, due_reviews TO remit_tenants;
RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM remit_sweeps;
