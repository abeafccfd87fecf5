-- An imported answer that only repeats another, as two models gave the text that was judged.
ALTER TABLE answers ADD COLUMN copied_id BIGINT;
