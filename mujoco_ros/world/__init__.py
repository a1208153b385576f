"""One compiled model with its data, without time."""
