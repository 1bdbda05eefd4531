"""Stage 2: the variables that are of no use by themselves, or that repeat others exactly."""
