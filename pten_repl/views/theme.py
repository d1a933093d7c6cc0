"""Mid-tones, which read on light and dark backgrounds alike. Plain text inherits its colour."""

BLUE = "#3380d8"
GREEN = "#2b9356"
ORANGE = "#c26c16"
PURPLE = "#9565d8"
RED = "#de4a45"
TEAL = "#17909b"
GREY = "#7d858e"

OP = BLUE
VALUE = ORANGE
TYPE = TEAL
ATTRIBUTE = PURPLE
LITERAL = GREEN
FAINT = GREY
ALARM = RED
