"""Reading and changing bodies, geoms, constraints and entities."""
