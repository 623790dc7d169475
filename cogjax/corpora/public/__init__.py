"""One loader per public corpus. `cogjax.corpora.registry` lists them."""
