"""Answers to questions, and lists."""
