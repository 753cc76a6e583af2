"""Thin shells that run the handlers' steps on the real clock."""
