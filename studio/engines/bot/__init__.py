"""The engine for a bot behind an API of its own."""
