"""Typed settings, and the messages for faulty ones."""
