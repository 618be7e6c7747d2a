"""``bakeoff verify``: the same conformance checks for shipped backends and for anyone's."""
