"""scikit-learn's decision tree, compiled, for any depth and any number of classes.

`bins` sorts the columns once. For each node, `passes` adds up every class's weight before every
bin, `gains` bounds the gain of all splits in each bin, and `search` reads only the bins that could
win. `growing` takes the nodes in turn. docs/internals/engine.md derives the bounds.
"""
