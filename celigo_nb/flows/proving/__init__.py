"""What holds of a router or a filter for every possible record. docs/internals/architecture.md has the method."""
