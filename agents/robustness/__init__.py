"""Playing policies, scoring them and finding where they break."""
