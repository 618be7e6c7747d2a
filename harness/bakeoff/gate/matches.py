"""Who meets whom: each of head's cells, and the same backend at the base."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bakeoff.analysis.ranking import REFERENCES
from bakeoff.environments.where import Revision, parse_where
from bakeoff.errors import BadInput
from bakeoff.plan.cases import Case
from bakeoff.plan.entrants import Entrant, Selection, bare_name
from bakeoff.plan.plan import Lineup, Plan, Tell, make_plan
from bakeoff.plan.request import Request
from bakeoff.plugins.catalog import Catalog
from bakeoff.plugins.plugin import Plugin
from bakeoff.report.units import listed
from bakeoff.store.trial import CellKey


@dataclass(frozen=True)
class Match:
    """One cell of a comparison, with head's label as ``backend``. One side may lack it."""

    case: Case
    backend: str
    threads: int
    base: Entrant | None
    head: Entrant | None

    @property
    def cell(self) -> CellKey:
        return self.case.name, self.backend, self.threads


def plan_comparison(request: Request, catalog: Catalog, base: str, tell: Tell) -> Plan:
    """A plan whose lineups hold the entrants of both sides. Raises BadInput."""
    where = parse_where(base).text
    plan = make_plan(request, catalog, tell, partial(_BothSides, base=base, tell=tell))
    if request.cluster is None:  # Else the hosts decide: they may have what this machine lacks.
        require_shared_cell(plan, where)
    return plan


def require_shared_cell(plan: Plan, where: str) -> None:
    bases = [match.base for match in matches_of(plan.lineups, where) if match.base]
    if all(entrant.plugin.failure for entrant in bases):
        causes = {f"{e.plugin.name}: {e.plugin.failure.message}" for e in bases if e.plugin.failure}
        why = "; ".join(sorted(causes)) or "there, no backend implements the selected tasks"
        raise BadInput(f"the base {where} shares no cell with head ({why})")


def matches_of(lineups: Iterable[Lineup], base: str) -> list[Match]:
    """The cells of lineups from ``plan_comparison``. ``base`` is the ``text`` of its Where."""
    matches = []
    for lineup in lineups:
        bases = {e.bare_label: e for e in lineup.entrants if _where(e) == base}
        heads = [entrant for entrant in lineup.entrants if _where(entrant) != base]
        sides: list[tuple[str, Entrant | None, Entrant | None]] = [
            (head.label, bases.get(head.bare_label), head) for head in heads
        ]
        met = {head.bare_label for head in heads}
        sides += [(label, entrant, None) for label, entrant in bases.items() if label not in met]
        matches += [
            Match(lineup.case, label, threads, before, after)
            for threads in lineup.case.threads
            for label, before, after in sides
        ]
    return matches


class _BothSides(Selection):
    """Also selects a task that only the base implements, so that its loss is seen."""

    def __init__(
        self, catalog: Catalog, named: Sequence[str], shipped_suite: bool, base: str, tell: Tell
    ) -> None:
        super().__init__(catalog, named, shipped_suite)
        self._given, self._base, self._tell = base, parse_where(base), tell
        self._bases: dict[str, Plugin] = {}
        self._needed: set[str] = set()
        for name in self.named:
            if name.partition("@")[2] == base:
                raise BadInput(f"{name} is its own base; name it as {bare_name(name)}")
        # The user's own backends are known early. The shipped ones wait until a case needs them.
        self._open_bases(self.named or list(filter(self._differs, catalog.outsiders)))

    def names(self, case: Case) -> list[str]:
        names = super().names(case)
        if any("speedup" in str(setting).lower() for _, setting in case.checks):
            self._needed.update([name for name in REFERENCES if name in names][:1])
        return names

    def open(self, names: Iterable[str]) -> Mapping[str, Plugin]:
        heads = dict(super().open(names))
        kept = [name for name in heads if name in self._needed or self._differs(name)]
        if left_out := [name for name in heads if name not in kept]:
            if not kept:
                raise BadInput(
                    f"the base {self._base.text} shares no cell with head: no code from this "
                    f"repository is used by {listed(left_out, 'or')}. Add yours with --plugin"
                )
            self._tell(f"left out, as they use no code from this repository: {', '.join(left_out)}")
        for name in left_out:
            self._catalog.supervisor.retire(heads.pop(name).launch)
        if isinstance(self._base, Revision):
            heads |= self._catalog.working_tree([name for name in kept if "@" not in name])
        self._open_bases(kept)
        return heads

    def entrants(self, case: Case, plugins: Mapping[str, Plugin]) -> Iterator[Entrant]:
        """Head's entrants, then base's."""
        bases: dict[str, Entrant] = {}
        for name in filter(plugins.__contains__, self.names(case)):
            head, base = plugins[name], self._bases[bare_name(name)]
            implements = case.task.name in head.tasks
            for entrant in self._swept(case, name, head if implements else base):
                if implements:
                    yield entrant
                offered = base.failure or entrant.options.keys() <= base.backend.options.keys()
                if case.task.name in base.tasks and offered:
                    rival = replace(entrant, plugin=base)
                    bases[rival.label] = rival
        yield from bases.values()

    def _may_run(self, name: str, case: Case) -> bool:
        base = self._bases.get(bare_name(name))
        at_base = base is not None and not base.failure and case.task.name in base.tasks
        return at_base or super()._may_run(name, case)

    def _differs(self, name: str) -> bool:
        """Whether the base can be anything other than head over again."""
        chosen = name in self.named or "@" in name or not isinstance(self._base, Revision)
        if chosen or self._catalog.uses_repository(name):
            return True
        # Its module may have been deleted from the working tree, and so shows no use of it.
        outsider = self._catalog.outsiders.get(name)
        if outsider is None or outsider.failure is None:
            return False
        self._open_bases([name])
        return self._bases[name].failure is None

    def _open_bases(self, names: Iterable[str]) -> None:
        bare = [name for name in dict.fromkeys(map(bare_name, names)) if name not in self._bases]
        opened = self._catalog.plugins([f"{name}@{self._given}" for name in bare])
        self._bases.update(zip(bare, opened.values(), strict=True))


def _where(entrant: Entrant) -> str:
    return entrant.plugin.launch.environment.where
