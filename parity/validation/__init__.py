"""Running both engines and judging the result."""
