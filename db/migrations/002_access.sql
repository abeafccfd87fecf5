-- `links` and `sessions` hold credentials. Nothing but a backup ever copies them.

CREATE TABLE links (
    token VARCHAR PRIMARY KEY,
    role VARCHAR NOT NULL,          -- manager, viewer, evaluator, crowd (an open link) or setup (works once)
    name VARCHAR,                   -- a manager's or viewer's
    evaluator_id BIGINT,
    campaign_id BIGINT,             -- an open link's
    created_at TIMESTAMP NOT NULL,
    used_at TIMESTAMP,
    revoked_at TIMESTAMP
);

CREATE TABLE sessions (
    sha256 VARCHAR PRIMARY KEY,     -- of the cookie
    token VARCHAR NOT NULL,
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE audit (
    done_at TIMESTAMP NOT NULL,
    actor VARCHAR NOT NULL,
    action VARCHAR NOT NULL,
    details JSON NOT NULL           -- the arguments, without secrets or the contents of files
);

-- One row: the address at which the server last ran.
CREATE TABLE site (url VARCHAR NOT NULL);
