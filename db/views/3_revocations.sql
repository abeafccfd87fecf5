-- What restoring a backup must not undo. store/revocations.py keeps a copy of these rows outside the database, and
-- people/restoring.py applies them to a restored one. They hold no link and no name.
CREATE OR REPLACE VIEW revocations AS
SELECT 'link' AS kind, sha256(token) AS key, 'revoked' AS value FROM links WHERE revoked_at IS NOT NULL
UNION ALL
SELECT 'token', sha256, 'revoked' FROM api_tokens WHERE revoked_at IS NOT NULL
UNION ALL
SELECT 'session', sha256, 'signed out' FROM sign_outs
UNION ALL
SELECT 'role', sha256(token), nullif(role, 'manager') FROM links WHERE role IN ('manager', 'viewer');
