"""Helps as a flow cell is typed: completion, and the mistakes to underline."""
