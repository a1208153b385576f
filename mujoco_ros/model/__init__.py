"""Model files to MjSpec and MjModel."""
