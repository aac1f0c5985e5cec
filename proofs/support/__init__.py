"""Notation, lemmas and tests around the kernel. No proof has to trust any of this."""
