"""Analyses as terminal tables, Markdown and HTML."""
