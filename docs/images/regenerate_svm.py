"""Redraw the pictures of docs/svm.md: python docs/images/regenerate_svm.py [FOLDER]."""

import sys
from pathlib import Path

from PIL import Image

from kktlab.cli import main

GALLERY = {
    "soft-margin": ["(0,0) (2,2) (2,0) (3,0) (1,2.5) (1,1) (2.5,1.8)", "-y", "--++-++", "-C", "1"],
    "lift": ["--kind", "lift"],
    "robustness": ["--kind", "robustness"],
    "shattering": ["--kind", "shattering"],
    "risk": ["--kind", "risk"],
    "perceptron": ["--kind", "perceptron"],
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for name, arguments in GALLERY.items():
        path = folder / f"svm-{name}.png"
        if main(["svm", "plot", *arguments, "-o", str(path)]):
            sys.exit(1)
        picture = Image.open(path).convert("RGB")
        picture.thumbnail((1000, 600), Image.Resampling.LANCZOS)
        picture.quantize(128).save(path)  # a palette makes the file a third of the size
