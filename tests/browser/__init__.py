"""A package, so that the server and the browser stop when its last test has run."""
