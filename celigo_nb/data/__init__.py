"""DataFrames and Python values to records and back, and what a run binds to its steps."""
