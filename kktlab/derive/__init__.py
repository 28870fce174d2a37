"""From a statement to its Lagrangian, KKT conditions and convexity, at any size."""
