"""Redraw the gallery of docs/pictures.md: python docs/images/regenerate.py [FOLDER]."""

import sys
from pathlib import Path

from PIL import Image

import kktlab as kl
from kktlab.plot.style import off_screen, save

CORNER = "min (x-3)^2 + (y-2)^2 s.t. x^2 + y^2 <= 5, x + 2y <= 4, x >= 0, y >= 0"
INTERVAL = "min x^2 + 1 s.t. (x-2)(x-4) <= 0"
WALK = "min sqrt(x^2 + (y-3)^2) + sqrt((x-6)^2 + (y-5)^2)"

GALLERY = {
    "geometry": (CORNER, {}),
    "cusp": ("max x s.t. y <= (1-x)^3, x >= 0, y >= 0", {}),
    "one-variable": ("min (x - 0.1)^2 s.t. (x^2 - 1)(x^2 - 4) <= 0", {}),
    "three-variables": ("min (x-2)^2 + (y-2)^2 + (z-2)^2 s.t. x^2 + y^2 + z^2 = 3", {}),
    "slice": ("max x + y + z + w s.t. x^2 + y^2 + z^2 + w^2 <= 1", {}),
    "path": ("max xy s.t. x^2 + 4y^2 = 8", {"kind": "path"}),
    "milkmaid": (f"{WALK} s.t. (x-4)^2 + (y+1)^2 = 4", {"kind": "milkmaid"}),
    "saddle": (INTERVAL, {"kind": "saddle"}),
    "dual": ("min x^4 - 3x^2 + x s.t. x = 1/2", {"kind": "dual"}),
    "relaxation": (INTERVAL, {"kind": "relaxation"}),
    "answer": (CORNER, {"answer": "x = 0, y = 2"}),
    "parameter": ("given m > 0; max log(x) + y s.t. x + y <= m, y >= 0", {}),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for name, (text, options) in GALLERY.items():
        path = folder / f"{name}.png"
        with off_screen():
            save(kl.parse(text).plot(**options), path, dpi=130)
        # A palette makes the file a third of the size.
        Image.open(path).convert("RGB").quantize(255).save(path)
        print(path)
