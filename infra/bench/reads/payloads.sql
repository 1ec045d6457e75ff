INSERT INTO event_payloads (stream, seq, salt, canonical)
SELECT id, p.seq, uuid_send(id), p.canonical FROM (SELECT * FROM bench.calls OFFSET 0) c, LATERAL (VALUES
  (c.seq - 1, format('{"cost_nano_usd":9000000,"request_id":"%s","stop_reason":"tool_use","sub_agent":null,"text":"Next I will look at %s.",'
    '"usage":{"cache_read":0,"cache_write":0,"cache_write_1h":0,"input":2000,"output":200}}', request_id, file)),
  (c.seq, format('{"actions":[{"kind":"%1$s","reason":"A rule of the policy standard decides this.",'
    '"rule":{"index":2,"line":9,"policy":"standard","policy_version":1},"span":null,"target":"%2$s","verdict":"%3$s"}],'
    '"approval":null,"call_id":"%4$s","facts":{"autonomous":false,"counters":{"cost_nano_usd":9000000,"tokens":2200,"tool_calls":%5$s,'
    '"wall_clock_ms":4000},"engine":1,"tainted":false,"tier":"trusted"},"input":{"%8$s":"%2$s"},"input_digest":"%9$s","input_exact":true,'
    '"model_call_id":"toolu_%5$s","policy_verdict":"%3$s","reason":"A rule of the policy standard decides this.","request_id":"%6$s",'
    '"rule":{"index":2,"line":9,"policy":"standard","policy_version":1},"stage":"policy","stages":['
    '{"detail":"Within budget.","outcome":"passed","stage":"budget"},{"detail":"One of its tools.","outcome":"passed","stage":"surface"},'
    '{"detail":"The input is valid.","outcome":"passed","stage":"schema"},{"detail":"Trusted.","outcome":"passed","stage":"trust"},'
    '{"detail":"A rule decides.","outcome":"passed","stage":"policy"},{"detail":"","outcome":"skipped","stage":"approval"}],'
    '"sub_agent":null,"tool":"%7$s","verdict":"%3$s"}',
    kind, target, verdict, call_id, turn, request_id, tool, CASE tool WHEN 'Bash' THEN 'command' ELSE 'file_path' END, repeat('0', 64))),
  (c.seq + 1, format('{"call_id":"%s","is_error":false,"output":"%s","reported_by":"sandbox"}', call_id,
    repeat('ok - adds the price of each item\n', 8)))
) p(seq, canonical);

INSERT INTO event_payloads (stream, seq, salt, canonical)
SELECT id, p.seq, uuid_send(id), p.canonical FROM bench.runs, LATERAL (VALUES
  (1, format('{"rerun_of":null,"spec_hash":"%s"}', repeat('0', 64))),
  (2, '{"worker":"bench"}'),
  (3, '{"sandbox":"bubblewrap"}'),
  (4 + 3 * turns, format('{"code":"completed","message":"The test passes now.","status":"%s","usage":{"cost_nano_usd":0,"cost_usd":0,'
    '"model_calls":%2$s,"tokens":0,"tool_calls":%2$s,"wall_clock_ms":0}}', status, turns))
) p(seq, canonical) WHERE p.seq <= events;

INSERT INTO event_payloads (stream, seq, salt, canonical)
SELECT current_setting('app.org_id')::uuid, trail_seq, uuid_send(id), payload FROM bench.trail;
