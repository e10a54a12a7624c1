"""Step 2: finds which rows of a table belong together, and whether its error drifts in time."""
