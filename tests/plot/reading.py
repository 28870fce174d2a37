"""Reading back what a picture shows."""

import numpy as np

from kktlab.plot.gradients import ArrowPatch


def tagged(ax, name):
    return [a for a in ax.get_children() if name in (a.get_gid(), a.get_label())]


def points(ax, name):
    """Return every point of the lines with this label or id."""
    lines = [
        np.column_stack(line.get_data_3d()) if ax.name == "3d" else line.get_xydata()
        for line in tagged(ax, name)
    ]
    every = np.vstack(lines) if lines else np.empty((0, 2))
    return every[np.isfinite(every).all(axis=1)]


def arrows(ax):
    """Return each arrow's tail and step, by its label."""
    found = [p for p in ax.patches if isinstance(p, ArrowPatch)]
    return {p.get_label() or p.get_gid(): (p.ends[0], p.ends[1] - p.ends[0]) for p in found}


def unit(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector)


def words(ax):
    legend = ax.get_legend().get_texts() if ax.get_legend() else []
    return "\n".join([ax.get_title(), *(text.get_text() for text in (*legend, *ax.texts))])


def is_shaded(ax, point, name="feasible"):
    """Count the outlines around the point, so that a hole is not shaded."""
    from matplotlib.path import Path

    outlines = [o for s in tagged(ax, name) for path in s.get_paths() for o in path.to_polygons()]
    return sum(Path(outline).contains_point(point) for outline in outlines) % 2 == 1
