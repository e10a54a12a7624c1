"""Step 5: evaluates a scorer on the test rows, and makes the model with its promise."""
