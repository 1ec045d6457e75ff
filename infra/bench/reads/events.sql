-- The hashes have their true size but form no chain, which none of the reads checks.
INSERT INTO streams (id, seq, hash, sealed, logged) SELECT id, events, sha256(uuid_send(id)), NOT live, NOT live FROM bench.runs;

INSERT INTO events (stream, seq, v, at, type, actor, payload_hash, prev_hash, hash)
SELECT id, seq, 1, at + seq * interval '1 second',
  CASE WHEN seq <= 3 THEN (ARRAY['run.created', 'run.preparing', 'run.started'])[seq] WHEN seq > 3 + 3 * turns THEN 'run.finished'
    ELSE (ARRAY['tool.result', 'model.replied', 'tool.decision'])[1 + seq % 3] END,
  actor, hash, hash, hash
FROM (SELECT *, sha256(uuid_send(id)) AS hash, format('{"id":"%s","kind":"run"}', id)::json AS actor FROM bench.runs OFFSET 0) r,
  generate_series(1, events) seq;

INSERT INTO events (stream, seq, v, at, type, actor, payload_hash, prev_hash, hash)
SELECT current_setting('app.org_id')::uuid, trail_seq, 1, at, type, format('{"id":"%s","kind":"member"}', voter)::json, hash, hash, hash
FROM bench.trail, sha256(uuid_send(id)) hash;

-- The trail's first events were made just now, and must not come after these.
UPDATE events SET at = at - interval '91 days'
WHERE stream = current_setting('app.org_id')::uuid AND seq < (SELECT min(trail_seq) FROM bench.runs);
UPDATE streams SET seq = (SELECT max(trail_seq) FROM bench.runs) WHERE id = org_id;

INSERT INTO log_leaves (position, stream, seq, hashes)
SELECT leaves_before + place, CASE WHEN place > events THEN current_setting('app.org_id')::uuid ELSE id END,
  CASE WHEN place > events THEN trail_seq ELSE place END, hashes
FROM (SELECT *, sha512(uuid_send(id)) AS hashes FROM bench.runs OFFSET 0) r, generate_series(1, events + 1) place;
