"""Services and actions: each converts a request, sends one input and converts the result."""
