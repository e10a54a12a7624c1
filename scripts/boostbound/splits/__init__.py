"""Step 3: divides a table into training rows and test rows, with no group on both sides."""
