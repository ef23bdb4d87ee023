"""The worker process that runs pages in V8, and the code that drives it."""
