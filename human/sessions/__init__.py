"""Reading a session of any kind: listing it, replaying it and checking it."""
