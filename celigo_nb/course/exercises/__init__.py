"""Exercises that check themselves, and those of the course."""
