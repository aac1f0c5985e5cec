"""Mathematics as people write it, in LaTeX or plain text: read, evaluated and compared."""
