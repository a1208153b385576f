"""What the server publishes: the clock, cameras and diagnostics."""
