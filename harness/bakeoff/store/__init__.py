"""The results format: writing trials safely, and reading them back."""
