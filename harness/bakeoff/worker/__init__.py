"""The code that runs beside a backend, in processes that the host starts.

    host ── warden ── parent ── worker, one for each cell

It may run in another interpreter, so it needs only the standard library, pluggy and NumPy.
"""
