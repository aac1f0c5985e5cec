"""Files, arrays and frames, read as exact matrices or as batches of rows."""
