"""A user's settings, limits, linked apps and feeds."""
