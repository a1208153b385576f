"""Concave meshes, which collide as convex parts."""
