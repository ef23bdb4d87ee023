"""The inside of a hook: `run.debug` and `run.coverage`."""
