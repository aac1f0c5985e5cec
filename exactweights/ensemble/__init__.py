"""The ensemble problem: its statement, its solution, and all that follows from them."""
