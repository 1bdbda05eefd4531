"""Tracing an R script, writing its port, and proving the port."""
