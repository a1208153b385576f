"""What `check` and `profile` do with a model."""
