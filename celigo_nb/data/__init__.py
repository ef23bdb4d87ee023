"""Records in and out: DataFrames, files, and what a run binds to its steps."""
