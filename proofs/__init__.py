"""The mathematics of exactweights, proved and run: python -m proofs."""
