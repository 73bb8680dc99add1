"""Messages in JSON: finding them at any depth, and reading who said what."""
