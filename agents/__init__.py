"""Everything that learns, plans or plays."""
