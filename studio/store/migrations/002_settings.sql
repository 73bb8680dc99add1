-- What a person has chosen for the whole workspace, such as its helper model.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
