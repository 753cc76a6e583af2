"""All of Kept's words: the catalogue, and how dates, repeats and memories are put into them."""
