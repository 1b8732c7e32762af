"""The record of all that was said and sent, in SQLite."""
