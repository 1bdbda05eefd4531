"""Stage 1: the table's rows, and the kind of each column."""
