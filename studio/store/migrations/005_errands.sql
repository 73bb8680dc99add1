-- Calls made outside any run. An answer stays only until its job is done, so that a job which
-- was stopped carries on. The cost stays for good.
CREATE TABLE errands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model TEXT NOT NULL,
    cost REAL,
    cost_bound REAL,
    created REAL NOT NULL,
    key TEXT,
    outcome TEXT
);
CREATE INDEX errands_by_key ON errands (key) WHERE key IS NOT NULL;

-- Which score is in force is decided by `store/scores.py` alone.
DROP VIEW effective_scores;
