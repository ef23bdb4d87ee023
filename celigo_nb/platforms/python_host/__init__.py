"""The child process that runs a Script Snap's Python. It imports only the standard library, to start quickly."""
