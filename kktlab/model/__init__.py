"""The immutable statement of a problem: expressions, arrays, their calculus and their values."""
