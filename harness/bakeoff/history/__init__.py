"""Each cell over the stored runs."""
