"""Counts what records hold at each path, in bounded memory, and finds what would trip a flow."""
