"""Native Celigo documents: their shapes, the shorthand that expands to them, and the refusals."""
