"""A trained fold as a Hugging Face folder."""
