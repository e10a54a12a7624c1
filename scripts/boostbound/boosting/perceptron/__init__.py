"""scikit-learn's perceptron, compiled, with the same coefficients to the last bit.

A row is `label * [x, 1]`, padded with zeros, so a mistake is a score of at most zero. Each score
is taken at the cheapest precision that provably settles its sign, and in the end from left to
right as scikit-learn sums it. The update is always scikit-learn's arithmetic. `narrow`, `screened`
and `dual` are three ways to make one pass, and docs/internals/engine.md derives their error bounds.
"""
