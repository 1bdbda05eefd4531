"""Stage 3: association by pair of kinds."""
