"""The study of one table: advice, the plain answers, and the model in its folder."""
