"""Every argument of a mirrored function is taken, or is listed with the reason why not."""

import runpy
from inspect import signature
from pathlib import Path

import pytest

from parity.migration.translate.arguments import mirrors
from parity.stats.conventions import conventions_of, python_name

FORMALS = """
local({
  name <- strsplit("%s", "::")[[1]]
  home <- asNamespace(name[1])
  definition <- get0(paste0(name[2], ".default"), home, ifnotfound = get(name[2], home))
  paste(setdiff(names(formals(definition)), "..."), collapse = " ")
})
"""


@pytest.mark.parametrize("r_name", mirrors())
def test_the_signature_covers_rs_formals(r, r_name, tmp_path):
    procedure = mirrors()[r_name]
    r.provide(r_name.partition("::")[0])
    (script := tmp_path / "formals.R").write_text(FORMALS % r_name)
    _, *formals = r.call("source", {"file": str(script)}).value["value"].split()
    conventions = conventions_of(procedure.python)
    taken = [*signature(procedure.python).parameters, *conventions.display_only, *conventions.lists]
    lacking = {name for name in formals if python_name(name) not in map(python_name, taken)}
    by_formula = {"formula", "data"} & set(procedure.not_offered)  # which another method takes
    assert lacking | by_formula == {name for name in procedure.not_offered if "=" not in name}


def test_the_manuals_table_is_up_to_date():
    tool = runpy.run_path(str(Path(__file__).parents[3] / "tools" / "not_offered.py"))
    assert tool["PAGE"].read_text(encoding="utf-8") == tool["page"]()
