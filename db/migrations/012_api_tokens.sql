-- Credentials for the JSON API. A revoked token keeps its row.
CREATE TABLE api_tokens (
    sha256 VARCHAR PRIMARY KEY,     -- of the token, which is shown once and never stored
    name VARCHAR NOT NULL,
    role VARCHAR NOT NULL,          -- manager or viewer
    campaign_ids BIGINT[],          -- those to which a viewer's token is limited; NULL for all
    maker_link VARCHAR,             -- links.token of the manager who made it; NULL if made on the server's machine
    made_with VARCHAR,              -- sha256 of the token with which it was made, if any
    created_at TIMESTAMP NOT NULL,
    used_at TIMESTAMP,
    expires_at TIMESTAMP,
    revoked_at TIMESTAMP
);
