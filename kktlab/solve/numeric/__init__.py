"""Floating point finds the optimum, and interval arithmetic proves it."""
