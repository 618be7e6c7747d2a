"""Measuring on a dask.distributed cluster.

    client ── scheduler ── Dask worker (relay) ── agent ── the processes of a local run

The client plans the run, prepares each case and stores the rows. An agent measures and judges.
"""
