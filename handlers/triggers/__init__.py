"""Places, people and sequences: arming them, and firing them on an event."""
