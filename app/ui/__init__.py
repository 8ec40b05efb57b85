"""The window loop, controls, theme and the pieces that screens are drawn from."""
