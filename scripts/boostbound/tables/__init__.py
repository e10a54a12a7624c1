"""Step 1: reads a file or a DataFrame as a table of typed columns, and encodes those."""
