"""Keeping, changing, closing and forgetting memories."""
