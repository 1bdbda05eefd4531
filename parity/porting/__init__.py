"""For people with a port of their own: two tables compared, the gap explained, a call beside R."""
