"""Decide a claim: work out its sorts, try it on exact models, and search for a proof."""
