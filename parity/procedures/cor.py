"""`stats::cor`."""

from parity.procedures.declaration import Field, Procedure, whole
from parity.stats.cor import cor

COR = Procedure(
    name="cor",
    r_function="cor",
    python=cor,
    fields=(Field("correlation", "correlation", read=whole),),
)
