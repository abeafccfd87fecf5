-- Of a campaign imported from the export of a round whose tests allow for repeated looks: unfinished or adaptive.
ALTER TABLE campaigns ADD COLUMN round_status VARCHAR;
-- The later import that brought the whole of that round.
ALTER TABLE campaigns ADD COLUMN completed_by BIGINT;
