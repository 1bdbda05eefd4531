"""The eight stages of the screening method, and their settings."""
