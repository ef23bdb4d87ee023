"""Turns notebooks into one HTML file, in which their hook and exercise cells still run."""
