"""Results as pages, pictures and the explorer."""
