"""Keeps traces compressed, in memory or on disk, and indexes them."""
