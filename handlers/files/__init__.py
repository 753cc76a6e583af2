"""Memories as files: the export, its import, and the map."""
