"""Evolved controllers: tasks, the shapes of networks, optimisers, and the loop that joins them."""
