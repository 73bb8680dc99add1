-- Runs whose cut-off replies were all left out of the figures. Opening the workspace appends the
-- scores that now count, and empties this.
CREATE TABLE unsettled_runs (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE
);
INSERT INTO unsettled_runs SELECT id FROM runs;
