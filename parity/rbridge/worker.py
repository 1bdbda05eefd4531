"""The R worker: a script of its own, run by the Python that belongs to an R installation.

It imports nothing of the package and must work with rpy2 3.5 and 3.6. Values cross the connection
as `(type, data, attributes)` triples of built-in types; `wire.py` is the other end.
"""

import os
import shutil
import signal
import sys
import threading
from importlib.metadata import version
from multiprocessing.connection import Connection
from typing import Any


def die_with_the_client(scratch: str) -> None:
    """Standard input closes when the client ends in any way, even while R is in a loop."""
    os.read(0, 1)
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


class EmbeddedR:
    def __init__(self, bridge_script: str) -> None:
        from rpy2.rinterface_lib import embedded

        embedded.set_initoptions(("rpy2", "--quiet", "--vanilla", "--no-echo"))
        from rpy2 import rinterface

        os.environ["PARITY_RPY2"] = version("rpy2")  # for versions.R
        rinterface.initr(interactive=False)
        self._r = rinterface
        self._base = rinterface.baseenv
        self._call = self._base["source"](bridge_script, encoding="UTF-8")[0]

    def call(self, request: Any) -> Any:
        return self._from_r(self._call(self._to_r(request)))

    def _to_r(self, node: Any) -> Any:
        kind, data, attributes = node
        r = self._r
        if kind == "NULL":
            return r.NULL
        if kind == "double":
            vector = r.FloatSexpVector.from_memoryview(memoryview(data).cast("d"))
        elif kind in ("integer", "logical"):
            integers = r.IntSexpVector.from_memoryview(memoryview(data).cast("i"))
            vector = self._base["as.vector"](integers, kind)
        elif kind == "character":
            vector = r.StrSexpVector([r.NA_Character if text is None else text for text in data])
        else:
            vector = r.ListSexpVector([self._to_r(item) for item in data])
        for name, value in attributes.items():
            vector = self._base["attr<-"](vector, name, self._to_r(value))
        return vector

    def _from_r(self, described: Any) -> Any:
        """From the description that `describe` in bridge.R gives of a value."""
        (kind,), data, names, attributes = described
        if kind == "character":
            plain: Any = [None if text is self._r.NA_Character else str(text) for text in data]
        elif kind == "list":
            plain = [self._from_r(item) for item in data]
        else:
            plain = data.memoryview().tobytes() if len(data) else b""
        return kind, plain, dict(zip(names, map(self._from_r, attributes), strict=True))


def serve(connection: Connection, bridge_script: str) -> None:
    r = EmbeddedR(bridge_script)
    while True:
        connection.send(r.call(connection.recv()))


if __name__ == "__main__":
    descriptor, bridge, folder = sys.argv[1:]
    threading.Thread(target=die_with_the_client, args=(folder,), daemon=True).start()
    # A program that R starts must not hold the connection open after R has died.
    os.set_inheritable(int(descriptor), False)
    serve(Connection(int(descriptor)), bridge)
