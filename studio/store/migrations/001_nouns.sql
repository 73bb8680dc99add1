-- Conversations and rules are kept once each, by the hash of their JSON. A set is an ordered
-- list of them that never changes, and its version is the hash of that list.
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    key TEXT NOT NULL,
    group_key TEXT NOT NULL,
    turn_count INTEGER NOT NULL,
    -- 1 where the first turn has no user message.
    greeted INTEGER NOT NULL,
    tags TEXT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE conversation_sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Null while the set is being written.
    version TEXT UNIQUE,
    conversation_count INTEGER NOT NULL DEFAULT 0,
    turn_count INTEGER NOT NULL DEFAULT 0,
    recorded_count INTEGER NOT NULL DEFAULT 0,
    replayable_count INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE conversation_set_members (
    set_id INTEGER NOT NULL REFERENCES conversation_sets ON DELETE CASCADE,
    position INTEGER NOT NULL,
    conversation_id INTEGER NOT NULL REFERENCES conversations,
    PRIMARY KEY (set_id, position)
) WITHOUT ROWID;
CREATE INDEX members_by_conversation ON conversation_set_members (conversation_id, set_id);
-- The hash covers the key. With the key first, a large import writes pages that lie together.
CREATE UNIQUE INDEX conversations_by_key ON conversations (key, hash);

CREATE TABLE rules (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    body TEXT NOT NULL
);

CREATE TABLE rule_sets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    version TEXT NOT NULL UNIQUE,
    rule_count INTEGER NOT NULL
);

CREATE TABLE rule_set_members (
    set_id INTEGER NOT NULL REFERENCES rule_sets ON DELETE CASCADE,
    -- A conversation's key, or '' for a rule of every conversation.
    conversation TEXT NOT NULL,
    rule_id INTEGER NOT NULL REFERENCES rules,
    -- From 1 in each conversation, the shared rules first.
    position INTEGER NOT NULL,
    PRIMARY KEY (set_id, conversation, rule_id)
) WITHOUT ROWID;

CREATE TABLE datasets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    conversation_set_id INTEGER NOT NULL REFERENCES conversation_sets,
    rule_set_id INTEGER NOT NULL REFERENCES rule_sets,
    about TEXT NOT NULL,
    created REAL NOT NULL
);

-- What a dataset held before each recent edit, or, once that is undone, after it.
CREATE TABLE dataset_edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    label TEXT NOT NULL,
    conversation_set_id INTEGER NOT NULL REFERENCES conversation_sets,
    rule_set_id INTEGER NOT NULL REFERENCES rule_sets,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX edits_by_dataset ON dataset_edits (dataset_id);

-- The column mapping that a person chose, by a hash of the file's column names.
CREATE TABLE import_layouts (
    signature TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE models (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    dataset_id INTEGER REFERENCES datasets ON DELETE SET NULL,
    dataset_name TEXT NOT NULL,
    conversation_set_id INTEGER NOT NULL REFERENCES conversation_sets,
    rule_set_id INTEGER NOT NULL REFERENCES rule_sets,
    about TEXT NOT NULL,
    -- The Plan, less its setups.
    plan TEXT NOT NULL,
    turns_total INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    -- The state that a person has asked the process running it to stop in.
    wish TEXT,
    -- Rises whenever scores leave the figures, which outdates anything derived from them.
    edition INTEGER NOT NULL DEFAULT 0,
    is_foreign INTEGER NOT NULL DEFAULT 0,
    app_version TEXT NOT NULL,
    seconds REAL NOT NULL DEFAULT 0,
    created REAL NOT NULL,
    -- 'masked' or 'omitted' where its sender held some or all of its text back.
    wording TEXT NOT NULL DEFAULT 'whole'
);

-- Where a run that came in a bundle came from.
CREATE TABLE arrivals (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- The bundle's name, without its folder. Empty for the sample that comes with Holdfast.
    file TEXT NOT NULL,
    sender TEXT NOT NULL,
    opened REAL NOT NULL
);

CREATE TABLE saved_views (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    -- A JSON list of the uids of the other runs that it draws.
    others TEXT NOT NULL DEFAULT '[]',
    UNIQUE (run_id, title)
);

CREATE TABLE setups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    facts TEXT NOT NULL DEFAULT '{}',
    UNIQUE (run_id, name)
);

-- What was sent, as a tree: a message's hash covers all before it, so histories share their start.
CREATE TABLE messages (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    hash TEXT NOT NULL,
    parent TEXT,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (run_id, hash)
);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    setup_id INTEGER NOT NULL REFERENCES setups ON DELETE CASCADE,
    conversation_id INTEGER NOT NULL REFERENCES conversations,
    repeat INTEGER NOT NULL,
    branch TEXT NOT NULL,
    turn INTEGER NOT NULL,
    round INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    slot TEXT NOT NULL,
    final INTEGER NOT NULL DEFAULT 0,
    finish TEXT NOT NULL,
    cause TEXT NOT NULL,
    prompt_tokens INTEGER,
    completion_tokens INTEGER,
    cached_tokens INTEGER,
    seconds REAL NOT NULL,
    cost REAL,
    -- The most that it can have cost, which the spend cap counts where the cost is unknown.
    cost_bound REAL,
    created REAL NOT NULL,
    -- The hash of the last message sent. Null where nothing was.
    prompt TEXT,
    -- The rest of the Outcome.
    detail TEXT NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (setup_id, conversation_id, repeat, branch, turn, round, purpose, slot)
);
CREATE INDEX calls_by_run ON calls (run_id);
CREATE INDEX calls_by_conversation ON calls (conversation_id);
CREATE INDEX judge_calls_by_hash ON calls (slot) WHERE purpose = 'judge';

-- A what-if. Its calls are in `calls`, under the branch 'what-if-' || id.
CREATE TABLE branches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    setup_id INTEGER NOT NULL REFERENCES setups ON DELETE CASCADE,
    conversation_id INTEGER NOT NULL REFERENCES conversations,
    repeat INTEGER NOT NULL,
    -- The WhatIf.
    body TEXT NOT NULL,
    created REAL NOT NULL
);
CREATE INDEX branches_by_thread ON branches (setup_id, conversation_id, repeat);
CREATE INDEX branches_by_conversation ON branches (conversation_id);

CREATE TABLE authors (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    UNIQUE (kind, name, version)
);

-- Append-only. A row goes only when its whole run does.
CREATE TABLE scores (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL,
    call_id INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    rule_id INTEGER NOT NULL REFERENCES rules,
    -- 0 scored, 1 not_applicable, 2 cut_off, 3 overflow, 4 error, 5 no_reply, 6 unjudged.
    status INTEGER NOT NULL,
    value REAL,
    lenient REAL,
    by_person INTEGER NOT NULL,
    author_id INTEGER NOT NULL REFERENCES authors,
    created REAL NOT NULL,
    label TEXT NOT NULL,
    -- A JSON list of [start, end], or '' for none.
    spans TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX scores_by_call ON scores (call_id, rule_id, by_person);
CREATE INDEX scores_by_run ON scores (run_id);

-- The scores that a person has taken back. The machine's last score is appended again with each.
CREATE TABLE withdrawals (
    score_id INTEGER PRIMARY KEY REFERENCES scores ON DELETE CASCADE
);

CREATE TRIGGER scores_are_append_only BEFORE UPDATE ON scores
BEGIN
    SELECT RAISE(ABORT, 'a score is never changed');
END;

-- Under each of a run's present rules: a person's last score that stands, or else the last.
CREATE VIEW effective_scores AS
SELECT scores.*, members.position
FROM calls
JOIN runs ON runs.id = calls.run_id
JOIN conversations ON conversations.id = calls.conversation_id
JOIN scores ON scores.call_id = calls.id
JOIN rule_set_members AS members
    ON members.set_id = runs.rule_set_id
    AND members.conversation IN ('', conversations.key)
    AND members.rule_id = scores.rule_id
WHERE scores.id = (
    SELECT id FROM scores AS rival
    WHERE rival.call_id = scores.call_id AND rival.rule_id = scores.rule_id
      AND (NOT rival.by_person OR rival.id NOT IN withdrawals)
    ORDER BY rival.by_person DESC, rival.id DESC LIMIT 1
);

-- A large run's calls and scores as arrays, so that its charts open quickly. It is only a cache:
-- rows may be deleted at any time, and those of an earlier edition of the run are never read.
CREATE TABLE packed_rows (
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    edition INTEGER NOT NULL,
    -- Names the table and the layout of the arrays.
    kind TEXT NOT NULL,
    after_id INTEGER NOT NULL,
    until_id INTEGER NOT NULL,
    arrays BLOB NOT NULL,
    UNIQUE (run_id, edition, kind, after_id)
);
