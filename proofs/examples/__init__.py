"""One script for each worked example, run through the package."""
