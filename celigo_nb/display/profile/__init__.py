"""`profile(data)`: its tables, its static view and its widget."""
