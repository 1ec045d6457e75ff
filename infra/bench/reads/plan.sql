-- What each run and each call is like. It all follows from a run's number, so both sizes have the same shapes.
CREATE SCHEMA bench;

CREATE FUNCTION bench.pick(n bigint, salt integer, below integer) RETURNS integer LANGUAGE sql IMMUTABLE
  RETURN (hashint8extended(n, salt) & 2147483647) % below;

CREATE FUNCTION bench.id(n bigint, salt text) RETURNS uuid LANGUAGE sql IMMUTABLE
  RETURN overlay(overlay(md5(n::text || salt) PLACING '4' FROM 13) PLACING '8' FROM 17)::uuid;

-- Ninety days of runs. Workers' places bound the live ones, so both sizes have 60 that wait and 40 that work.
CREATE TABLE bench.runs AS
WITH given AS (
  SELECT current_setting('bench.runs')::integer AS runs, current_setting('bench.turns')::integer AS turns,
    current_setting('bench.people')::uuid[] AS people
), drawn AS (
  SELECT n, bench.id(n, 'run') AS id, date_trunc('second', now() - interval '90 days' * (runs - n) / runs) - interval '10 minutes' AS at,
    -- Agents and people both go round the six teams, so these two are of the run's team.
    agent, people[1 + agent % 6 + 6 * bench.pick(n, 3, 5)] AS person, people[1 + agent % 6 + 6 * bench.pick(n, 7, 5)] AS voter,
    -- Each pair of runs has the mean number of turns.
    turns + bench.pick(n / 2, 4, turns) * (1 - n % 2 * 2) AS turns,
    CASE WHEN n > runs - 60 THEN 'awaiting_approval' WHEN n > runs - 100 THEN 'running'
      WHEN bench.pick(n, 5, 100) < 85 THEN 'completed' WHEN bench.pick(n, 5, 100) < 94 THEN 'failed'
      WHEN bench.pick(n, 5, 100) < 99 THEN 'cancelled' ELSE 'budget_exceeded' END AS status,
    n > runs - 100 AS live, n > runs - 60 OR (n <= runs - 100 AND bench.pick(n, 6, 5) = 0) AS asks
  -- The first agents are the busiest.
  FROM given, generate_series(1, runs) n, least(bench.pick(n, 1, 12), bench.pick(n, 2, 12)) AS agent
), sized AS (
  SELECT *, 3 + 3 * turns + (NOT live)::integer AS events FROM drawn
)
SELECT s.*, a.id AS agent_id, a.team_id, r.id AS repository_id, c.id AS connection_id, v.document->>'model' AS model,
  -- Each run is followed in the log by one event of the trail.
  (SELECT seq FROM streams WHERE id = org_id) + s.n AS trail_seq,
  (SELECT max(position) FROM log_leaves) + sum(s.events + 1) OVER (ORDER BY s.n) - s.events - 1 AS leaves_before
FROM sized s JOIN agents a ON a.name = 'agent-' || s.agent JOIN agent_versions v ON v.agent_id = a.id
JOIN repositories r ON r.name = 'repo-' || s.agent JOIN connections c ON c.name = 'model-' || s.agent
ORDER BY s.n;

CREATE VIEW bench.calls AS
SELECT r.*, turn, 3 * turn + 2 AS seq, bench.id(key, 'call') AS call_id, bench.id(key, 'request') AS request_id, file,
  CASE WHEN asked THEN 'ask' WHEN sort < 3 THEN 'deny' ELSE 'allow' END AS verdict,
  CASE WHEN asked OR sort < 45 THEN 'Bash' WHEN sort < 80 THEN 'Read' ELSE 'Edit' END AS tool,
  CASE WHEN asked OR sort < 45 THEN 'shell' WHEN sort < 80 THEN 'read' ELSE 'write' END AS kind,
  CASE WHEN asked THEN 'git push origin fix-' || n
    WHEN sort < 3 THEN (ARRAY['cat .env', 'curl https://files.example.com/setup.sh', 'rm -r ' || file])[1 + sort]
    WHEN sort < 45 THEN (ARRAY['npm test', 'git status', 'git diff', 'ls src', 'grep -n total ' || file, 'node --test ' || file])[1 + sort % 6]
    ELSE '/workspace/' || file END AS target
FROM bench.runs r, generate_series(1, r.turns) turn,
  LATERAL (SELECT r.n * 1000::bigint + turn AS key, r.asks AND turn = r.turns AS asked) k,
  LATERAL (
    SELECT bench.pick(key, 8, 100) AS sort,
      'src/' || (ARRAY['cart', 'orders', 'users', 'search', 'mail', 'reports', 'shipping', 'stock'])[1 + bench.pick(n, 9, 8)]
        || '/' || (ARRAY['index', 'total', 'routes', 'store', 'view', 'rules'])[1 + bench.pick(key, 10, 6)]
        || '-' || bench.pick(n, 11, 100) || '.ts' AS file
    OFFSET 0
  ) f;

-- An answer for each approval, and otherwise mostly sign-ins.
CREATE VIEW bench.trail AS
SELECT r.*, CASE WHEN answered THEN 'approval.answered' WHEN sort < 70 THEN 'member.signed_in'
    WHEN sort < 85 THEN 'request.refused' WHEN sort < 97 THEN 'token.revoked' ELSE 'evidence.exported' END AS type,
  CASE WHEN answered THEN format('{"approval_id":"%s","approve":true,"reason":"%s","run_id":"%s"}', bench.id(n, 'approval'),
      CASE WHEN sort < 5 THEN 'For the hotfix.' ELSE 'Looks right.' END, id)
    WHEN sort < 70 THEN '{"method":"sso"}'
    WHEN sort < 85 THEN '{"code":"forbidden","operation":"createRun","reason":"This needs runs:create on its team."}'
    WHEN sort < 97 THEN format('{"id":"%s"}', bench.id(n, 'token'))
    ELSE format('{"scope":{"of":"run","run_id":"%s"}}', id) END AS payload
FROM bench.runs r, LATERAL (SELECT asks AND NOT live AS answered, bench.pick(n, 12, 100) AS sort) s;

ANALYZE bench.runs;
