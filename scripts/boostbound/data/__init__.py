"""Generators, tables, downloads and the ranking of features."""
