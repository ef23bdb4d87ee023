"""Runs flows for a workspace, and keeps what one run leaves for the next."""
