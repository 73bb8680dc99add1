-- A Template: the wording with its blanks, and the values typed for them. Empty where none were.
ALTER TABLE prompt_versions ADD COLUMN template TEXT NOT NULL DEFAULT '';
