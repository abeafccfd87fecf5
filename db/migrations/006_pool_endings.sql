-- In a pool, having no open task proves nothing: a drop-out's go to others. This says that an evaluator had done
-- all of theirs, asked for more, and was given none.
ALTER TABLE evaluators ADD COLUMN reached_end BOOLEAN DEFAULT false;
