"""Orders a table's features by a random forest's importances on the training rows."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from boostbound.splits.dividing import Divided
from boostbound.tables.encoding import encode, feature_names


def rank_features(
    divided: Divided, trees: int, leaves: int, seed: int, threads: int = 1
) -> dict[str, list[Any]]:
    """Best first: each feature's place in the encoded table, name and importance.

    They do not depend on the number of threads.
    """
    forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, random_state=seed, n_jobs=threads)
    parts, names = divided.partition, feature_names(divided.encoder)
    rows = parts.train[parts.train_picks]
    X = encode(divided.encoder, divided.values(rows))
    # The forest reads one column at a time.
    forest.fit(np.asfortranarray(X, np.float32), divided.table.labels.codes[rows])
    importances = forest.feature_importances_
    order = np.argsort(-importances, kind="stable").tolist()
    return {
        "place": order,
        "feature": [names[place] for place in order],
        "importance": importances[order].tolist(),
    }
