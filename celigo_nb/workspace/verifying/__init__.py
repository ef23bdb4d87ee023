"""Checks a flow here against a test run that was saved from the platform."""
