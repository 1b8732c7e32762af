"""The event types, and one source of events per file."""
