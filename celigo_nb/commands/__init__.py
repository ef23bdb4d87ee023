"""The magics and the command line."""
