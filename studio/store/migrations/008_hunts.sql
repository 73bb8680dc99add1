-- The last hunt of each dataset, apart from the runs so that it enters no rate.
CREATE TABLE hunts (
    dataset_id INTEGER PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
    body TEXT NOT NULL
);
