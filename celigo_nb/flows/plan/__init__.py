"""Turns documents into a plain, complete plan for the engine."""
