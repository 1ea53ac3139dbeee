"""Whole jobs, from file to report, and the built-in worlds and controllers."""
