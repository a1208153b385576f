"""USD stages: their rule check, and loading them where MuJoCo can."""
