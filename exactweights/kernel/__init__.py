"""Terms and rules: all that a proof trusts."""
