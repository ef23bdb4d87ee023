"""What happened in a run: its storage, and the tables, explanations and findings that are read from it."""
