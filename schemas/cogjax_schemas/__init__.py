"""Names and contracts of cogjax's tables. Importing this package loads neither Pandera nor JAX."""
