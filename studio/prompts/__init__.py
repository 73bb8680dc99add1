"""System prompts: taking one from a file, and reading it into rules."""
