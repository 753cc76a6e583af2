"""Other people's words, in a picture, a document or a forward: their text, and the dates in it."""
