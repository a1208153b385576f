"""The Python side of the render core: demand, handles and geometry."""
