"""The trace that a run leaves, and the `Run` that reads it."""
