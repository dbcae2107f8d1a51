"""Training: `trainer` runs the loop on an `objective`, which applies a `criterion` to the model, row by row."""
