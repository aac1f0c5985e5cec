"""Files in and out: safely written, and read as text, TOML or JSON."""
