"""What can be known of policies without torch: their files, directions and repairs."""
