"""One script for each theorem, in reading order."""
