CREATE TABLE prompts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    -- 1 once a person has named it or saved a version. Any other goes with its last dataset or run.
    kept INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE prompt_versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    prompt_id INTEGER NOT NULL REFERENCES prompts ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    note TEXT NOT NULL,
    -- A RuleSet, of shared rules only.
    rules TEXT NOT NULL,
    created REAL NOT NULL,
    -- How many fixes have been tested against it.
    proofs INTEGER NOT NULL DEFAULT 0,
    UNIQUE (prompt_id, number)
);

-- The version that a dataset's conversations hold, or null for none. A dataset or a run with no
-- row has not been looked at yet, which is how those of earlier releases come to be listed.
CREATE TABLE prompt_datasets (
    dataset_id INTEGER PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
    version_id INTEGER REFERENCES prompt_versions ON DELETE SET NULL,
    -- The version of its conversations that was looked at.
    seen TEXT NOT NULL,
    regressions INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE prompt_runs (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    version_id INTEGER REFERENCES prompt_versions ON DELETE SET NULL,
    -- 1 where it only tried or tested a fix.
    trial INTEGER NOT NULL DEFAULT 0
);

-- The groups of conversations that fixes of a prompt have used, by a hash of the user's words.
CREATE TABLE prompt_groups (
    prompt_id INTEGER NOT NULL REFERENCES prompts ON DELETE CASCADE,
    hash TEXT NOT NULL,
    -- 1 where a writer may read it. Any other is held back for proofs.
    shown INTEGER NOT NULL,
    proofs INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (prompt_id, hash)
) WITHOUT ROWID;

-- A run in which a candidate met a version of a prompt.
CREATE TABLE proofs (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    -- The id of the rule that was to be mended, or '' for all of them.
    rule TEXT NOT NULL,
    -- From 1. Each has a higher bar to clear than the last.
    attempt INTEGER NOT NULL,
    -- 1 where an earlier proof had taken some of its conversations.
    reused INTEGER NOT NULL
);
