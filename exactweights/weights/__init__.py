"""Problems, their exact solutions, the rules to compare them with, and certificates."""
