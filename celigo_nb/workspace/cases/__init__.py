"""Pinned runs: writing a case, replaying it, and saying what differs."""
