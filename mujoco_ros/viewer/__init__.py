"""MuJoCo's own viewers, in a process of their own, on copies of the model and the state."""
