"""Local models: fetched from their publishers, and converted once for CTranslate2."""
