"""Mistakes that a script's own run shows."""

from collections.abc import Iterator, Sequence
from inspect import signature
from itertools import chain

import numpy as np
import pandas as pd

from parity.evidence.migration import Remark
from parity.evidence.values import Note, note
from parity.migration.replay import Replayed
from parity.migration.trace.syntax import Node
from parity.migration.translate.arguments import mirrors, python_name
from parity.migration.translate.literals import is_symmetric, same
from parity.stats.correlation.matrices import is_correlation

_STRONGLY_OPPOSED = -0.7
# A matrix may be rounded on its way from one call to the next.
_ALIKE = 0.01
_MATRIX_MAKERS = ("stats::cor", "stats::cov", "psych::polychoric", "psych::tetrachoric")


def advice(replayed: Sequence[Replayed]) -> list[Remark]:
    """Each kind is given once for a line, however often the line runs."""
    makers: dict[Node, Replayed] = {}
    found: dict[tuple[object, str], Remark] = {}
    for done in replayed:
        call = done.call
        notes = (_ignored(done), _sample_size(done, makers), _seed(done), _signs(done, makers))
        for one in chain(*notes, _phi(done), done.binding.advice):
            kind = f"{one.code} {one.values.get('rotation')}"
            found.setdefault((call.place, kind), Remark(place=call.place, note=one))
        if call.function in _MATRIX_MAKERS and done.arguments:
            makers[call.result] = done
    return list(found.values())


def _ignored(done: Replayed) -> Iterator[Note]:
    call, procedure = done.call, mirrors()[done.call.function]
    parameters = signature(procedure.python).parameters
    known = {*procedure.display_only, *call.defaulted}
    names = [
        name
        for name in call.unused
        if name not in known and (python_name(name) not in parameters or name not in call.arguments)
    ]
    if names:
        function = procedure.r_function
        yield note("migration.advice.ignored", function=function, names=names, count=len(names))


def _sample_size(done: Replayed, makers: dict[Node, Replayed]) -> Iterator[Note]:
    given = done.arguments.get("n_obs", done.arguments.get("n"))
    if not isinstance(given, int | float):
        return
    table = _data(done)
    if is_symmetric(table):
        made = ((one, getattr(one.result, "rho", one.result)) for one in reversed(makers.values()))
        maker = next((one for one, r in made if same(r, table, _ALIKE)), None)
        if maker is None:
            return
        table = _data(maker)
    # With missing values, any count from the complete rows to all of them can be defended.
    if not len(table.dropna()) <= given <= len(table):
        yield note("migration.advice.n_obs", given=given, rows=len(table))


def _data(done: Replayed) -> pd.DataFrame:
    return pd.DataFrame(next((one for one in done.arguments.values() if np.ndim(one) == 2), []))


def _seed(done: Replayed) -> Iterator[Note]:
    draws = done.call.draws
    if done.call.function == "psych::fa.parallel" and draws and not draws.seeded:
        yield note("migration.advice.no_seed")


def _signs(done: Replayed, makers: dict[Node, Replayed]) -> Iterator[Note]:
    if done.call.function != "stats::hclust":
        return
    distances = _data(done)
    for maker in reversed(makers.values()):
        r = getattr(maker.result, "rho", maker.result)
        if isinstance(r, pd.DataFrame) and r.shape == distances.shape and is_correlation(r):
            below = np.tril_indices(len(r), -1)
            correlations, apart = r.to_numpy()[below], distances.to_numpy()[below]
            # A signed distance falls as r rises, whatever its formula.
            if (np.diff(apart[np.argsort(correlations)]) < 1e-9).all() and len(r) > 2:
                opposed, at = int((correlations < _STRONGLY_OPPOSED).sum()), correlations.argmin()
                if opposed:
                    first, second = (str(r.columns[axis[at]]) for axis in reversed(below))
                    pair = {"first": first, "second": second, "r": correlations[at]}
                    yield note("migration.advice.signed", count=opposed, **pair)
                return


def _phi(done: Replayed) -> Iterator[Note]:
    for deviation in getattr(done.result, "deviations", ()):
        if deviation.code == "scores_without_phi":
            yield note("migration.advice.promax_scores", size=deviation.size)
