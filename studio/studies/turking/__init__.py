"""Whether a model follows plain instructions at all, after The Turking Test (Efrat and Levy)."""
