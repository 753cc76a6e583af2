"""Other apps' files. Each reader gives the same kind of items, which then become memories."""
