"""From a learner's settings to a scikit-learn classifier, and from that to its base class."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from sklearn.base import is_classifier
from sklearn.linear_model import Perceptron
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.validation import has_fit_parameter

from boostbound.errors import UserError


def build_classifier(learner: Mapping[str, Any]) -> Any:
    name, params = learner["estimator"], learner["params"]
    try:
        if name == "perceptron":
            classifier = Perceptron(**params)
        elif name in ("stump", "tree"):
            classifier = DecisionTreeClassifier(max_depth=learner["depth"] or 1, **params)
        else:
            module, _, attribute = name.rpartition(".")
            classifier = getattr(import_module(module), attribute)(**params)
        if not is_classifier(classifier) or not has_fit_parameter(classifier, "sample_weight"):
            raise TypeError("it is not a classifier that takes sample_weight")
        if hasattr(classifier, "_parameter_constraints"):
            classifier._validate_params()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"{name} cannot be boosted: {error}") from None
    return classifier


def tree_depth(classifier: Any) -> int | None:
    is_tree = type(classifier) in (DecisionTreeClassifier, ExtraTreeClassifier)
    return classifier.max_depth if is_tree else None


class Upstream(NamedTuple):
    """What happened to the rows before the fit, which the certificates must pay for."""

    features_offered: int
    independent: bool = True
    learnt: Mapping[str, int] | None = None  # see `data.encoding.learnt_parts`


def describe_class(
    classifier: Any, features: int, vc_dimension: int | None, negates: bool, upstream: Upstream
) -> dict[str, Any]:
    """A class, fixed before the data was seen, that holds every voter the fit could have chosen.

    docs/certificates.md has the argument for each case.
    """
    learnt = upstream.learnt or {"filled": 0, "text": 0}
    described = {
        "class_obstacle": "",
        "class_depth": 0,
        "class_features": features,
        "class_vc_dimension": 0,
        "class_needs_negation": False,
        "features_offered": upstream.features_offered,
        "features_chosen": features,
    }
    if not upstream.independent:
        described["class_obstacle"] = "training rows of one subject are not independent"
    elif depth := tree_depth(classifier):
        described["class_depth"] = depth
        if learnt["filled"] or learnt["text"]:
            # All splits on all columns, with blanks on either side, whatever was learnt or chosen.
            described["class_features"] = 2 * learnt["columns"]
            described["features_offered"] = features
    elif learnt["text"] or (learnt["filled"] and type(classifier) is not Perceptron):
        described["class_obstacle"] = "the encoding was learnt from the training rows"
    elif type(classifier) is Perceptron:
        # A fill value is free beside its blank flag, which a selection may have left out.
        unflagged = min(features, learnt["filled"], upstream.features_offered - features)
        described["class_vc_dimension"] = features + 1 + unflagged
    elif vc_dimension:
        described["class_vc_dimension"] = vc_dimension
        described["class_needs_negation"] = negates
    else:
        described["class_obstacle"] = f"no VC dimension is known for {type(classifier).__name__}"
    return described
