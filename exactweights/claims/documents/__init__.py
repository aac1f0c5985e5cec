"""From a file's markup to what its reader sees: prose, mathematics, and our own comments."""
