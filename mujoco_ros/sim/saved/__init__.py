"""Saved states, and the file that holds one."""
