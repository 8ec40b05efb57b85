"""Teaching worlds that need no emulator."""
