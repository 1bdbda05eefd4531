"""Figures of plain arrays and tables. Each function draws on a given or new axes and returns it."""
