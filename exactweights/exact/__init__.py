"""Exact numbers in and out, and rational linear algebra. Nothing here knows of ensembles."""
