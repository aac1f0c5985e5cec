"""A book's repository: which files are its text, and what it has settled about them."""
