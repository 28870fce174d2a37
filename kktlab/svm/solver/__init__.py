"""Solvers for one two-class problem."""
