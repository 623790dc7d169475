"""Reading files as users save them, and writing files that are never half there."""
