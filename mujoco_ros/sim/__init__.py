"""The physics thread and the state that it owns."""
