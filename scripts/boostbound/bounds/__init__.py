"""Bounds on the true error, as pure functions of numbers. docs/certificates.md states each."""
