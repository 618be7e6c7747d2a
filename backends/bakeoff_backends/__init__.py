"""The shipped backends. Each registers through an entry point, like any other plugin."""
