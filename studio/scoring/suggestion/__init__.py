"""Reading one English sentence into exact checks, each with its scope."""
