"""The memory in which a tree grows. Kernels allocate nothing, so it is all set out here."""

from typing import NamedTuple

import numpy as np

from boostbound.boosting.jit import aligned_zeros
from boostbound.boosting.tree.bins import LANES, Bins
from boostbound.model.vote import Array, Flags, Floats

NO_LIMIT = 2**62
NONE = -1
FILL, SPLIT = 0, 1  # a node's two passes: to fill its histogram, and to split its rows
SCAN_ROWS = 256  # how many of a bin's rows the search tries at a time
_PART_ROWS, _MAX_HISTOGRAMS, _HISTOGRAM_BYTES = 2**17, 16, 2**24


class Shape(NamedTuple):
    """What a tree may look like. The names are scikit-learn's, and all sizes are counts."""

    max_depth: int = NO_LIMIT
    min_samples_leaf: int = 1
    min_samples_split: int = 2
    max_leaf_nodes: int = NO_LIMIT
    max_features: int = NO_LIMIT  # drawn anew at each node
    entropy: bool = False


def _integers(*names: str) -> list[tuple[str, str]]:
    return [(name, "i8") for name in names]


# A fitted node. Its right child follows its left one. A leaf is its own left child, with an
# infinite threshold, so that a row stays there without a test.
NODE = np.dtype([("threshold", "f8"), ("feature", "u4"), ("left", "u4"), ("vote", "i8")])
# Some of a node's rows, all of one class: the unit of work for a thread.
PART = np.dtype([("weight", "f8"), ("node", "i4"), ("label", "i4"), ("start", "i4"), ("end", "i4")])
# What is known of a node while its tree grows.
GROWTH = np.dtype(
    [
        ("weight", "f8"),
        ("tie", "f8"),  # the rounding error of a gain
        ("priority", "f8"),  # the highest leaves the queue first
        *_integers("first_part", "end_part", "rows", "depth", "may_split"),
        *_integers("job", "histogram", "feature"),  # its next pass, histogram's place, best feature
        ("cut", "i8"),  # the greatest key that goes left
        ("counted", "i8"),  # whether its histogram counts rows too
        ("sibling", "i8"),  # the node that gets its histogram by subtracting this one's, or NONE
    ]
)
# `current` is the node in a pass. `nodes`, `parts`, `queued` and `free` count the entries in use.
STATE = np.dtype(
    _integers(*Shape._fields, "threads_from", "root_parts", "random")
    + _integers("current", "nodes", "parts", "queued", "free", "depth")
)


class Tree(NamedTuple):
    nodes: Array  # a child comes after its parent
    depth: int
    leaf_parts: Array = np.empty(0, PART)  # each leaf's training rows and their weight, by class


class Space(NamedTuple):
    state: Array  # one STATE record
    nodes: Array
    growth: Array  # [node]
    parts: Array
    queue: Array  # a heap of the nodes that wait for a pass
    labels: Array
    order: Array  # [3, place]: the root's rows, and those of odd and of even depths
    node_of: Array  # [row]: NONE for a row without weight
    sums: Floats  # [part, weight or count, plane]: zero between passes
    gaps: Array  # [part, 2]: from a cut to the keys on either side; see `pass_over_part`
    histograms: Floats  # [histogram, class or count, plane]: sums before each edge
    free: Array  # the histograms that no node holds


class Scratch(NamedTuple):
    """What the search of one node writes on."""

    gains: Floats  # a plane, and likewise the bound for the bin before each edge
    bounds: Floats
    peaks: Floats  # [gain or bound, lane]: each feature's greatest
    classes: Array  # those that the node has rows of
    drawn: Array  # the features in a seeded order
    members: Array  # the node's rows in one bin, sorted
    running: Floats  # [class, member]: the weight up to that member
    running_gains: Floats


def new_space(bins: Bins, labels: Array, classes: int, weighted: Flags, shape: Shape) -> Space:
    """Rows without weight stay out of every node, so they offer no thresholds."""
    sort_key = np.where(weighted, labels, classes).astype(np.min_scalar_type(classes))
    ends = np.cumsum(np.bincount(sort_key, minlength=classes))[:classes].tolist()
    rows, root_parts = ends[-1], []
    for label, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        count = -(-(end - start) // _PART_ROWS)  # the class's parts, rounded up
        cuts = [start + (end - start) * each // max(count, 1) for each in range(count + 1)]
        root_parts += [(0.0, 0, label, cuts[each], cuts[each + 1]) for each in range(count)]
    order = np.empty((3, rows), np.uint32)
    order[0] = np.argsort(sort_key, kind="stable")[:rows]  # by class; narrow keys sort fastest
    parts = np.zeros(8 * len(root_parts), PART)
    parts[: len(root_parts)] = root_parts

    state = np.zeros(1, STATE)
    for name, value in (*shape._asdict().items(), ("root_parts", len(root_parts))):
        state[name] = min(value, NO_LIMIT)
    plane = len(bins.places)
    affordable = max(2, _HISTOGRAM_BYTES // (8 * plane * (classes + 1)))
    histograms = min(shape.max_depth, _MAX_HISTOGRAMS, affordable)
    return Space(
        state=state,
        nodes=np.zeros(16, NODE),  # `enlarged` makes more room when it is needed
        growth=np.zeros(16, GROWTH),
        parts=parts,
        queue=np.zeros(16, np.int64),
        labels=labels,
        order=order,
        node_of=weighted.astype(np.int32) - 1,  # the root, or NONE
        sums=aligned_zeros((len(root_parts), 2, bins.blocks["end"][-1]), np.float64),
        gaps=np.empty((len(root_parts), 2), np.int64),
        histograms=aligned_zeros((histograms, classes + 1, plane), np.float64),
        free=np.empty(histograms, np.int64),
    )


def enlarged(space: Space) -> Space:
    """The same space with twice the room for nodes and their parts."""
    names = "nodes", "growth", "parts", "queue"
    return space._replace(**{name: np.tile(getattr(space, name), 2) for name in names})


def new_scratch(bins: Bins, classes: int) -> Scratch:
    return Scratch(
        gains=aligned_zeros(bins.places.shape, np.float64),
        bounds=aligned_zeros(bins.places.shape, np.float64),
        peaks=np.empty((2, LANES * bins.own_blocks)),
        classes=np.empty(classes, np.int64),
        drawn=np.empty(len(bins.features), np.int64),
        members=np.empty(bins.blocks["mixed"].max() + 1, np.uint32),
        running=aligned_zeros((classes, SCAN_ROWS + LANES), np.float64),
        running_gains=np.empty(SCAN_ROWS + LANES),
    )
