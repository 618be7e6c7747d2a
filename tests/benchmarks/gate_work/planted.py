"""The experiment writes this file anew in its scratch repository."""

PLANTED = {}
STEPS = []
