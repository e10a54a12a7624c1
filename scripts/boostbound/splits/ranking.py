"""Orders a table's features by a random forest's importances on the training rows."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from boostbound.model.vote import Array, Floats
from boostbound.splits.rows import Rows


def rank_features(
    training: Rows, trees: int, leaves: int, seed: int, threads: int = 1
) -> tuple[Array, Floats]:
    """The features' places, best first, and each one's importance. Threads change neither."""
    forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, random_state=seed, n_jobs=threads)
    X = np.asfortranarray(training.X[training.picks], np.float32)  # it reads a column at a time
    importances = forest.fit(X, training.labels[training.picks]).feature_importances_
    return np.argsort(-importances, kind="stable"), importances
