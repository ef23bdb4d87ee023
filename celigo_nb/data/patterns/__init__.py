"""Finds short conditions that describe some records and not the others. `search.py` is the way in."""
