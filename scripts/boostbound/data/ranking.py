"""Orders a table's features by a random forest's importances on the training half."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from boostbound.data.prepared import Prepared


def rank_features(
    prepared: Prepared, trees: int, leaves: int, seed: int, threads: int = 1
) -> dict[str, list[Any]]:
    """Best first: each feature's place in the encoded table, name and importance.

    They do not depend on the number of threads.
    """
    forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, random_state=seed, n_jobs=threads)
    # The forest reads one column at a time.
    forest.fit(np.asfortranarray(prepared.halves.X_train, np.float32), prepared.halves.y_train)
    importances = forest.feature_importances_
    order = np.argsort(-importances, kind="stable").tolist()
    return {
        "place": order,
        "feature": [prepared.description["features"][place] for place in order],
        "importance": importances[order].tolist(),
    }
