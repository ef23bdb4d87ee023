"""Errors as the platform manages them: open until they are resolved or retried."""
