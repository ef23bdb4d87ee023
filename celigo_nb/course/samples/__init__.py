"""The made-up shop behind `celigo_nb.samples`."""
