-- What restoring a backup must not undo. store/revocations.py keeps a copy of these rows outside the database, and
-- people/restoring.py applies them to a restored one. They hold no name. A NULL value lifts an earlier restriction.
CREATE OR REPLACE VIEW revocations AS
WITH by_id AS (
    SELECT 'stood down' AS kind, unnest(list_append(former_ids, id)) AS id,
           if(status = 'stood down', 'yes', NULL) AS value FROM people
    UNION ALL
    SELECT 'erased person', unnest(list_append(former_ids, id)), 'yes' FROM people WHERE status = 'erased'
    UNION ALL
    SELECT 'erased evaluator', e.id, 'yes' FROM evaluators e JOIN people p ON p.id = e.person_id WHERE p.status = 'erased'
),
held AS (
    SELECT token, revoked_at, created_at,
           coalesce(person_id::VARCHAR, 'member ' || name, 'campaign ' || campaign_id) AS holder
    FROM links
),
-- An id means something only in one database and its backups, which share the time at which it was made.
origin AS (SELECT epoch_us(applied_at) || ':' FROM migrations WHERE version = 1)
SELECT kind, (FROM origin) || id AS key, value FROM by_id
UNION ALL
SELECT 'link', sha256(token), 'revoked' FROM links WHERE revoked_at IS NOT NULL
UNION ALL
SELECT 'replacement', sha256(old.token), arg_max(new.token, new.created_at)
FROM held old JOIN held new USING (holder)
WHERE old.revoked_at IS NOT NULL AND new.revoked_at IS NULL GROUP BY old.token
UNION ALL
SELECT 'token', sha256, 'revoked' FROM api_tokens WHERE revoked_at IS NOT NULL
UNION ALL
SELECT 'session', sha256, 'signed out' FROM sign_outs
UNION ALL
-- Who a crowd worker is, so that one who joined after the backup can send their answers again.
SELECT 'worker', k.sha256, if(l.revoked_at IS NULL AND p.status = 'active', (FROM origin) || k.evaluator_id, NULL)
FROM crowd_keys k JOIN links l USING (token) JOIN people p ON p.id = l.person_id
UNION ALL
-- A backup from before an upgrade may have no such key, and browsers hold tickets that a server made with this one.
SELECT 'ticket key', (FROM origin), secret FROM ticket_key, heartbeat WHERE beat_at IS NOT NULL
UNION ALL
-- The campaigns that a viewer may see, as JSON: a list, or null for all of them.
SELECT 'viewer', sha256(token), if(role = 'viewer', coalesce(campaign_ids::VARCHAR, 'null'), NULL)
FROM links WHERE role IN ('manager', 'viewer');
