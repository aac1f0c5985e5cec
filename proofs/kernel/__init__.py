"""All that the proofs trust: `terms` multiplies out, and `rules` says what follows from what."""
