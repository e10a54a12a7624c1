"""The AdaBoost loop, and the base learners behind its one small interface."""
