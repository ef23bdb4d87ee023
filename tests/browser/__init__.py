"""A package, so that its tests can share a fixture that ends with them."""
