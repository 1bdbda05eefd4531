"""What a parallel analysis found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from parity.stats.display import Block, Result
from parity.stats.inputs import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_PRINTED = 10


@dataclass(frozen=True, eq=False)
class Scree:
    """Observed eigenvalues beside those of noise. Every array has one entry an eigenvalue."""

    observed: Floats
    threshold: Floats
    """The quantile of the simulated eigenvalues, which decides."""
    simulated: Floats | None
    resampled: Floats | None
    """The means over the normal simulations and over the resamples, where these were drawn."""
    mean: Floats
    """Of whichever of the two gave the threshold."""

    @classmethod
    def of(
        cls, observed: Floats, simulated: list[Floats], resampled: list[Floats], quantile: float
    ) -> Self:
        deciding = simulated or resampled
        return cls(
            observed=observed,
            threshold=np.quantile(deciding, quantile, axis=0),
            simulated=np.mean(simulated, axis=0) if simulated else None,
            resampled=np.mean(resampled, axis=0) if resampled else None,
            mean=np.mean(deciding, axis=0),
        )

    @property
    def count(self) -> int:
        """How many eigenvalues exceed their thresholds before the first that does not."""
        return int(np.logical_and.accumulate(self.observed > self.threshold).sum())

    @property
    def margin_kept(self) -> float | None:
        """How far the thresholds would have to rise for the count to fall."""
        leads = (self.observed - self.threshold)[: self.count]
        return float(leads.min()) if len(leads) else None

    @property
    def margin_next(self) -> float | None:
        """How far the first eigenvalue that does not count lies below its threshold."""
        shortfalls = (self.threshold - self.observed)[self.count :]
        return float(shortfalls[0]) if len(shortfalls) else None


@dataclass(frozen=True, repr=False, eq=False)
class ParallelAnalysis(Result):
    """`components` and `factors` hold everything. The properties give it under R's names."""

    pc_values: Floats
    components: Scree | None
    factors: Scree | None
    """Each is None unless it was asked for."""
    n_obs: int
    quant: float

    @property
    def ncomp(self) -> int | None:
        return _r_count(self.components)

    @property
    def nfact(self) -> int | None:
        return _r_count(self.factors)

    @property
    def fa_values(self) -> Floats | None:
        return self.factors.observed if self.factors else None

    @property
    def pc_sim(self) -> Floats | None:
        return self.components.simulated if self.components else None

    @property
    def fa_sim(self) -> Floats | None:
        return self.factors.simulated if self.factors else None

    @property
    def pc_simr(self) -> Floats | None:
        return self.components.resampled if self.components else None

    @property
    def fa_simr(self) -> Floats | None:
        return self.factors.resampled if self.factors else None

    def plot_scree(self, ax: "Axes | None" = None) -> "Axes":
        """The components against the threshold that decides; the factors under `fa="fa"`."""
        from parity.plots.scree import scree

        name, found = next(self._screes())
        lines = {
            f"Noise, {100 * self.quant:g}% quantile": found.threshold,
            "Noise, mean": found.mean,
        }
        return scree(found.observed, lines, kept=found.count, xlabel=name.title(), ax=ax)

    def _screes(self) -> Iterator[tuple[str, Scree]]:
        for name, found in (("component", self.components), ("factor", self.factors)):
            if found:
                yield name, found

    def _blocks(self) -> Iterator[Block]:
        for name, found in self._screes():
            yield f"Parallel analysis suggests that the number of {name}s is {found.count}."
            columns = {"observed": found.observed, "threshold": found.threshold, "mean": found.mean}
            table = pd.DataFrame(columns, index=range(1, len(found.observed) + 1))
            yield table.head(max(_ROWS_PRINTED, found.count + 1))


def _r_count(found: Scree | None) -> int | None:
    """R gives NA where no eigenvalue falls short."""
    return found.count if found and found.count < len(found.observed) else None
