"""What the backends returned, shown in the way that the task's ``figure`` asks for.

Wrong outputs are shown too, so nothing here may assume that an output is well formed.
"""

from __future__ import annotations

from collections.abc import Iterator

from bakeoff.analysis.ranking import Contest
from bakeoff.output import unpack
from bakeoff.report.document import Block
from bakeoff.report.outputs.embeddings import embedding_blocks
from bakeoff.report.outputs.trees import tree_blocks
from bakeoff.report.outputs.values import value_blocks

_SHOWN_BY = {"values": value_blocks, "tree": tree_blocks, "embedding": embedding_blocks}


def output_blocks(contest: Contest, name: str) -> Iterator[Block]:
    """``name`` starts the name of each figure."""
    outputs = [(cell, unpack(cell.output)) for cell in contest.cells if cell.output]
    if outputs and contest.figure in _SHOWN_BY:
        context = unpack(contest.context) if contest.context else {}
        yield from _SHOWN_BY[contest.figure](
            outputs, context if isinstance(context, dict) else {}, name
        )
