import shutil

import pytest

import parity
from parity.outputs.folder import output_folder
from parity.outputs.publish import publish
from parity.procedures.registry import procedure_for
from parity.validation.comparison import Case
from parity.validation.ledger import Ledger


@pytest.fixture(scope="session")
def evidence(r, dataset):
    """A small record from live R, with decisions, alignments and known deviations."""
    cars = dataset("mtcars")
    tree = parity.hclust(1 - parity.cor(cars).abs(), method="average")
    promax = {"factors": 3, "rotation": "promax", "scores": "regression"}
    ledger = Ledger("suite")
    for stage, name, arguments in [
        ("association", "cor", {"x": cars}),
        ("clusters", "cutree", {"tree": tree, "k": 3}),
        ("pca", "prcomp", {"x": cars, "scale": True}),
        ("pca", "principal", {"r": cars, "nfactors": 3}),
        ("fa", "factanal", {"x": cars, **promax}),
    ]:
        ledger.compare(Case(procedure_for(name), arguments, stage=stage, dataset="mtcars"), r)
    ledger.enter(r)
    return ledger.evidence("parity suite")


@pytest.fixture(scope="session")
def published(evidence, tmp_path_factory):
    out = tmp_path_factory.mktemp("published") / "out"
    with output_folder(out) as stage:
        (stage / "variables.csv").write_text("variable,fate\nmpg,kept\n")
        publish(evidence, stage)
    return out


@pytest.fixture
def folder(published, tmp_path):
    """A copy that a test may alter."""
    return shutil.copytree(published, tmp_path / "out")
