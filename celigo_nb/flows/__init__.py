"""What a flow is: hook points, documents, the cell language, the plan, lint, loading and saving."""
