"""Reads a flow without running it: what is wrong with it, and what it does."""
