"""Flow cells: reading their YAML and shorthands into documents, and writing documents back as cells."""
