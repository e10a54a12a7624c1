"""scikit-learn's depth-one tree, compiled. Columns are sorted and binned once per fit."""
