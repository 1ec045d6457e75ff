INSERT INTO runs (id, team_id, agent_id, agent_version, model, repository_id, tier, autonomous, budget, started_by, created_at,
  status, commit, outcome, finished_at, cost_nano_usd, tokens, model_calls, tool_calls, active_ms)
SELECT id, team_id, agent_id, 1, model, repository_id, 'trusted', false,
  '{"cost_nano_usd":2500000000,"tokens":null,"tool_calls":100,"wall_clock_ms":1800000}', person, at, status, left(encode(sha256(uuid_send(id)), 'hex'), 40),
  CASE WHEN NOT live THEN json_build_object('code', replace(status, 'failed', 'harness_failed'), 'message', 'The test passes now.') END,
  CASE WHEN NOT live THEN at + events * interval '1 second' END, turns * 9000000::bigint, turns * 2200, turns, turns, events * 1000
FROM bench.runs;

INSERT INTO run_tasks (run_id, salt, canonical, sealed)
SELECT id, uuid_send(id), format('"Fix the failing test of ticket %s, and change as little as you can."', n), sha512(uuid_send(id))
FROM bench.runs;

INSERT INTO artifacts (run_id, kind, size, sha256)
SELECT id, kind, 2000, sha256(uuid_send(id)) FROM bench.runs, unnest(ARRAY['diff', 'log']) kind WHERE NOT live;

INSERT INTO usage (run_id, exchange_id, team_id, initiator_id, agent_id, repository_id, connection_id, model, reported, tokens,
  cost_nano_usd, created_at)
SELECT id, request_id, team_id, person, agent_id, repository_id, connection_id, model,
  '{"input":2000,"output":200,"cache_read":0,"cache_write":0,"cache_write_1h":0}', 2200, 9000000, at + seq * interval '1 second'
FROM bench.calls;

INSERT INTO monthly_spend (month, team_id, agent_id, slot, cost_nano_usd)
SELECT date_trunc('month', at AT TIME ZONE 'UTC'), team_id, agent_id, 0, sum(turns * 9000000::bigint) FROM bench.runs GROUP BY 1, 2, 3;

INSERT INTO tool_calls (run_id, id, position, model_call_id, verdict, has_result)
SELECT id, call_id, 0, 'toolu_' || turn, verdict, true FROM bench.calls;

INSERT INTO approvals (run_id, id, call_id, decision_seq, input_digest, terms, status, created_at, expires_at, decided_at)
SELECT id, bench.id(n, 'approval'), bench.id(n * 1000::bigint + turns, 'call'), 3 * turns + 2, sha256(uuid_send(id)),
  '{"expires_in_ms":3600000,"quorum":1,"allow_self":true,"from":[]}', CASE WHEN live THEN 'pending' ELSE 'approved' END,
  at, CASE WHEN live THEN now() + interval '1 day' ELSE at + interval '1 hour' END,
  CASE WHEN NOT live THEN at + bench.pick(n, 13, 600) * interval '1 second' END
FROM bench.runs WHERE asks;

INSERT INTO votes (approval_id, member_id, approve, note, created_at)
SELECT bench.id(n, 'approval'), voter, true, 'Looks right.', at FROM bench.runs WHERE asks AND NOT live;
