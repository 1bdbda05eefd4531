"""Reading files, the kinds of columns, and writing tables."""
