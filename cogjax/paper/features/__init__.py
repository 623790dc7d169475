"""Sentences and their trees to the nine complexity features."""
