"""`cogjax train`: from its options to models in a run folder."""
