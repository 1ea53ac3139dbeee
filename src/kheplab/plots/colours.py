"""One palette for every picture. Its pairs stay apart for colour-blind eyes."""

PAPER = "#ffffff"
FLOOR = "#f7f4ec"
WALL = "#3b4754"
CORK = "#a9713a"
LAMP = "#f4b400"
GLOW = "#ffdf7e"
INK = "#22292f"
MUTED = "#6f7b86"
FAINT = "#dfe3e7"
BODY = "#12918a"
TRAIL = POSITIVE = "#2c7bb6"
SIGNAL = NEGATIVE = "#ee7712"
CONTACT = "#d7191c"

SOLID = (PAPER, FLOOR, WALL, CORK, LAMP, INK, MUTED, FAINT, BODY, TRAIL, SIGNAL, CONTACT)
