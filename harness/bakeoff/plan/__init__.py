"""Suites and options become cases and cells."""
