"""The screening's further rotations, beside R's own screening."""

import pytest

from parity.errors import InputError
from parity.rbridge.installations import obtain
from parity.rbridge.session import RSession
from tests.runs import differing, run_beside, synthetic_table


def test_further_rotations_are_delivered_as_r_finds_them(r, tmp_path):
    rotations = ["promax_spss", "cluster", "geominQ"]
    keys = {"rotations": rotations, "pca_rotation": "quartimin", "factors": 2, "components": 2}
    evidence = run_beside(r, synthetic_table(), tmp_path, **keys)
    assert [one.rotation for one in evidence.screening.factors] == rotations
    assert differing(evidence) == set()


def test_a_rotation_with_several_minima_needs_the_newer_gparotation(tmp_path):
    with RSession(obtain("4.2")) as old_r, pytest.raises(InputError, match=r"Use --r 4\.5"):
        run_beside(old_r, synthetic_table(), tmp_path, rotations=["geominQ"])
