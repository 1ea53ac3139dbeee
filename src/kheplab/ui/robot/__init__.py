"""The robot lab's screen."""
