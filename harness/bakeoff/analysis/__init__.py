"""Conclusions from stored trials. Nothing here runs a backend or prints."""
