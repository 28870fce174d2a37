import pytest

import kktlab as kl
from kktlab.plot.style import off_screen


@pytest.fixture
def draw():
    """Return a function from a problem's text to its axes, with the labels in their places."""

    def drawn(text, *args, **options):
        with off_screen():
            ax = kl.parse(text).plot(*args, **options)
        ax.figure.draw_without_rendering()
        return ax

    return drawn
