"""How a result prints in a terminal and renders in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

Block = str | pd.DataFrame


class Result:
    """The base of results: `@dataclass(frozen=True, repr=False, eq=False)` with `_blocks`."""

    def _blocks(self) -> Iterable[Block]:
        """Sentences and tables, in the order of R's printout."""
        raise NotImplementedError

    def __repr__(self) -> str:
        with pd.option_context("display.unicode.east_asian_width", True):
            return "\n\n".join(
                block if isinstance(block, str) else block.to_string(float_format=_three_places)
                for block in self._blocks()
            )

    def _repr_html_(self) -> str:
        return "\n".join(
            f"<p>{escape(block)}</p>"
            if isinstance(block, str)
            else block.to_html(float_format=_three_places)
            for block in self._blocks()
        )


def _three_places(value: float) -> str:
    return f"{value:z.3f}"
