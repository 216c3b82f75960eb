"""Ways to make a model say a value. Each is a function from a `Subject` to probes, with a line in `catalogue`."""
