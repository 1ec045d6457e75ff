-- The event that follows a head. It stores nothing.
CREATE FUNCTION next_event(head streams, moment timestamptz, type text, actor text, salt bytea, payload text)
RETURNS events LANGUAGE plpgsql AS $$
DECLARE payload_hash bytea := sha256(salt || convert_to(payload, 'UTF8'));
BEGIN
  IF head.sealed THEN RAISE EXCEPTION 'stream % is sealed', head.id; END IF;
  -- RFC 8785: members in order of their names, and no white space.
  RETURN ROW(head.org_id, head.id, head.seq + 1, 1::smallint, moment::timestamptz(3), type, actor::json, payload_hash, head.hash,
    sha256(convert_to(format(
      '{"actor":%s,"at":"%s","org":"%s","payload_hash":"%s","prev_hash":"%s","seq":%s,"stream":"%s","type":%s,"v":1}',
      actor, to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), head.org_id,
      encode(payload_hash, 'hex'), encode(head.hash, 'hex'), head.seq + 1, head.id, to_json(type)), 'UTF8')))::events;
END $$;
--> statement-breakpoint
-- The only two ways into the ledger. They run as the owner, whom row-level security binds to the caller's tenant too.
CREATE OR REPLACE FUNCTION append_events(target uuid, batch json) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
  head streams;
  item record;
  moment timestamptz;
  event events;
BEGIN
  SELECT * INTO head FROM streams WHERE id = target FOR NO KEY UPDATE;
  IF NOT FOUND THEN
    INSERT INTO streams (id, seq, hash, sealed) VALUES (target, 0, decode(repeat('00', 32), 'hex'), false)
      ON CONFLICT DO NOTHING;
    SELECT * INTO STRICT head FROM streams WHERE id = target FOR NO KEY UPDATE;
  END IF;
  -- Read after the lock, so that time does not run backwards within a stream.
  moment := date_trunc('milliseconds', clock_timestamp());

  FOR item IN SELECT * FROM json_to_recordset(batch) AS given (type text, actor text, salt text, payload text) LOOP
    event := next_event(head, moment, item.type, item.actor, decode(item.salt, 'hex'), item.payload);
    INSERT INTO events VALUES (event.*);
    INSERT INTO event_payloads VALUES (head.org_id, target, event.seq, decode(item.salt, 'hex'), item.payload);
    head := ROW(head.org_id, target, event.seq, event.hash, item.type = 'run.finished', head.logged)::streams;
  END LOOP;

  UPDATE streams SET seq = head.seq, hash = head.hash, sealed = head.sealed WHERE id = target;
  RETURN head.seq;
END $$;

-- For several writers' events in one commit, each of which names its stream. It waits for no lock, and gives the streams
-- that it could add to. The events of the others are passed over.
CREATE FUNCTION append_to_free_streams(targets uuid[], batch json) RETURNS uuid[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
  heads streams[];
  ids uuid[];
  item record;
  moment timestamptz;
  place integer;
  event events;
  chained events[] := '{}';
  payloads event_payloads[] := '{}';
BEGIN
  SELECT array_agg(head), array_agg((head).id) INTO heads, ids
    FROM (SELECT s AS head FROM streams s WHERE id = ANY (targets) AND NOT sealed FOR NO KEY UPDATE SKIP LOCKED) free;
  IF ids IS NULL THEN RETURN '{}'; END IF;
  moment := date_trunc('milliseconds', clock_timestamp());

  FOR item IN SELECT * FROM json_to_recordset(batch) AS given (stream uuid, type text, actor text, salt text, payload text)
  LOOP
    place := array_position(ids, item.stream);
    CONTINUE WHEN place IS NULL;
    event := next_event(heads[place], moment, item.type, item.actor, decode(item.salt, 'hex'), item.payload);
    chained := chained || event;
    payloads := payloads || ROW(event.org_id, event.stream, event.seq, decode(item.salt, 'hex'), item.payload)::event_payloads;
    heads[place] := ROW(event.org_id, event.stream, event.seq, event.hash, item.type = 'run.finished', false)::streams;
  END LOOP;

  INSERT INTO events SELECT * FROM unnest(chained);
  INSERT INTO event_payloads SELECT * FROM unnest(payloads);
  UPDATE streams SET seq = (heads[array_position(ids, id)]).seq, hash = (heads[array_position(ids, id)]).hash,
    sealed = (heads[array_position(ids, id)]).sealed WHERE id = ANY (ids);
  RETURN ids;
END $$;
--> statement-breakpoint
CREATE FUNCTION presume(holds boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF holds IS NOT TRUE THEN
    RAISE EXCEPTION 'what this transaction read has changed, so it will be tried again' USING ERRCODE = 'RM001';
  END IF;
END $$;

REVOKE ALL ON FUNCTION next_event, append_to_free_streams, presume FROM PUBLIC;
GRANT EXECUTE ON FUNCTION append_to_free_streams, presume TO remit_tenants;
