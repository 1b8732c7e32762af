"""Data that ships with the instrument: the default banks, device profiles and schema."""
