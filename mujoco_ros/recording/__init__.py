"""Recordings: the file, and the replay, which needs no server. See docs/recordings.md."""
