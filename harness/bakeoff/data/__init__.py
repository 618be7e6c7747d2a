"""Built-in data sets, generators, and readers for users' files."""
