"""Stages 6 to 8: suitability, counts, components and factors."""
