"""Background work that no event asks for."""
