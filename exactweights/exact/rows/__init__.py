"""Long tables of numbers, read in batches and summed exactly."""
