"""Step 4: a learner takes training rows and returns a scorer."""
