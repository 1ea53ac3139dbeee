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
DEEP_BODY, DEEP_SIGNAL = "#0b726c", "#b84f00"  # dark enough for small text

SOLID = (PAPER, FLOOR, WALL, CORK, LAMP, INK, MUTED, FAINT, BODY, TRAIL, SIGNAL, CONTACT)

# For classes: Okabe and Ito's colours, then three more.
CLASSES = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    INK,
    "#8c6d31",
    "#7b3294",
    "#999999",
)
