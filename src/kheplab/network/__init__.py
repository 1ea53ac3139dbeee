"""Networks of any shape, their patterns and their learning. Knows nothing of robots."""
