"""Native Celigo documents: their shapes, their store, and the platform's refusals."""
