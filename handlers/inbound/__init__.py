"""An event's way in: admission, its slow work, and routing it to what it asks for."""
