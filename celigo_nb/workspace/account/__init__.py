"""Errors from an account: pulling them, and reproducing them here."""
