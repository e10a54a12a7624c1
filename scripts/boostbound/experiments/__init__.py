"""Sweeps: draws or samples rows for each fit, and turns the fits' records into tables."""
