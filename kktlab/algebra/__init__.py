"""Real solutions of polynomial systems, exactly. Nothing here knows of optimisation."""
