"""The shipped tasks and their hard inputs, added through the same hooks as anyone's."""

from __future__ import annotations

from bakeoff.contract import hookimpl
from bakeoff.data.dataset import DataSource
from bakeoff.tasks.entropy import CROSS_ENTROPY, CROSS_ENTROPY_LOSS, ENTROPY, KL_DIVERGENCE
from bakeoff.tasks.hard import HARD
from bakeoff.tasks.task import Task
from bakeoff.tasks.tree import BUILD_TREE
from bakeoff.tasks.tsne import TSNE


@hookimpl
def bakeoff_tasks() -> list[Task]:
    return [ENTROPY, KL_DIVERGENCE, CROSS_ENTROPY, CROSS_ENTROPY_LOSS, BUILD_TREE, TSNE]


@hookimpl
def bakeoff_data() -> list[DataSource]:
    return [HARD]
