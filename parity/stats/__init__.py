"""Numerics: one method a module, pure functions, no I/O."""
