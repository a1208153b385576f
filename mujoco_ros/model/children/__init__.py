"""What runs in the child processes of a load. Each module imports no more than its job needs."""
