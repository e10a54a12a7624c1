"""The AdaBoost loop, and the learners behind its one small interface."""
