"""Running a backend somewhere else: ``NAME@python:PATH``, ``@with:REQUIREMENT``, ``@git:REV``.

Only what differs is built, and is laid over the user's own environment, which is never changed.
So the two sides of a comparison share everything but the thing being compared.
"""
