"""Step 3: divides a table into training rows and test rows, with no group on both sides."""

FRESH_ROWS = 200_000  # a generator draws this many, so that their error is nearly the true one
