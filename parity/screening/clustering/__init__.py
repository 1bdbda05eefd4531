"""Stages 4 and 5: clusters of variables, and their representatives."""
