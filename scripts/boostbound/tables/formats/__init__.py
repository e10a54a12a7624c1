"""Opens each file format as named columns of raw cells."""
