CREATE TABLE links (
    token VARCHAR PRIMARY KEY,
    role VARCHAR NOT NULL,          -- manager, viewer or evaluator
    name VARCHAR,                   -- a manager's or viewer's
    evaluator_id BIGINT,
    created_at TIMESTAMP NOT NULL,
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
