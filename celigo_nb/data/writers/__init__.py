"""Writes what a file import was sent as CSV, JSON or XLSX, in memory."""
