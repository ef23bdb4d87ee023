"""Mappings, transformations and lookups."""
