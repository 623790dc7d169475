"""Files to validated tables, with one module per source format."""
