"""The database. Its functions take and return domain values."""
