"""SDF models and worlds. A model becomes a URDF tree, and goes the way of one from there."""
