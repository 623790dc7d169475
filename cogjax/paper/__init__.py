"""All that is particular to Pouw, Hollenstein and Beinborn (2023)."""
