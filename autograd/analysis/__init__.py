"""What the tools ask of a graph."""
