"""Reads a file that is bound to a source, a module per format."""
