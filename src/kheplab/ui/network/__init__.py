"""The network lab's screen."""
