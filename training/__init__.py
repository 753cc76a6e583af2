"""Makes the built-in reader from its examples: `make train`."""
