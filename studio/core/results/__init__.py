"""The types in which results are shown."""
