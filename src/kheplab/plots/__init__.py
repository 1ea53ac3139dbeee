"""Pictures, figures and video. None needs a display."""
