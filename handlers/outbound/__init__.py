"""Firing what is due, and delivering pings and replies."""
