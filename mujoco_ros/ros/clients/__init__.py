"""The other end: what talks to a server that runs in another process."""
