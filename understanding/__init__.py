"""Words and sound, turned into typed values."""
