"""Time expressions: each language's rules find pieces, `scan` joins them, and `resolve` does the arithmetic."""
