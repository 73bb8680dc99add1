"""A prompt's page: its versions, its history, running it again, and fixing it."""
