-- The JSON of a Message's tool calls, or of the id of the call that it answers. Empty for neither.
ALTER TABLE messages ADD COLUMN tool_use TEXT NOT NULL DEFAULT '';
