"""One fit to one record, and the tables and verdicts that many records give."""
