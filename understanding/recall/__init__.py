"""Whether a memory answers a question, beyond how alike the two sound."""
