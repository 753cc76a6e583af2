"""What the words for a place mean, and where a map says it is."""
