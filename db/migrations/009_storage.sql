-- Numbers every commit, so that a write-ahead log that was lost or cut short can be noticed.
CREATE SEQUENCE commits;

-- Holds a row for as long as the latest commits may be in the write-ahead log alone.
CREATE TABLE log_in_use (since TIMESTAMP NOT NULL);

-- Sessions that their owner ended, so that restoring a backup does not sign a shared computer in again.
CREATE TABLE sign_outs (sha256 VARCHAR NOT NULL);
