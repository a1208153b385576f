"""Everything that can be asked of the server, each with its class for evaluation mode."""
