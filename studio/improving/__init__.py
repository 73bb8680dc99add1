"""Mending a prompt: proposing small edits, trying them, and proving the winner on unseen chats."""
