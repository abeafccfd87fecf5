-- How many evaluators should judge a task. It is 0 for all but the test tasks of a campaign that hands out work.
ALTER TABLE tasks ADD COLUMN wanted INTEGER DEFAULT 0;
-- Whether the screen has gone to a browser. It is recorded only where a person may meet a segment just once.
ALTER TABLE assignments ADD COLUMN sent BOOLEAN DEFAULT false;
-- `expired` (an idle lease went to another), `left`, `excluded`, `moved` (to even out the work) or `unwanted`.
ALTER TABLE assignments ADD COLUMN withdrawn_for VARCHAR;
ALTER TABLE assignments ADD COLUMN withdrawn_at TIMESTAMP;
-- When the campaign last stopped being open; NULL while it is open.
ALTER TABLE campaigns ADD COLUMN stopped_at TIMESTAMP;
