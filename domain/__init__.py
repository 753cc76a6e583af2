"""Pure rules: no I/O, and `now` is always an argument."""
