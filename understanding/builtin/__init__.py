"""The reader that needs no key and no network: cue words first, then a small classifier."""
