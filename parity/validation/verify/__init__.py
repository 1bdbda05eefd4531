"""Checking outputs against their own hashes and numbers, without R."""
