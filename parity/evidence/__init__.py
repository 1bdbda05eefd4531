"""The record of a run and its JSON form."""
