"""Speed against R and Python peers, and the cost of large tables. Run `python -m benchmarks`."""
