import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.stats import ks_2samp
from threadpoolctl import threadpool_limits

import parity
from parity.errors import InputError, ParityWarning, Refusal
from parity.stats.factor.extraction import extract
from parity.stats.factor.one_factor import one_factor_values
from parity.stats.factor.parallel_analysis import Spectrum, simulate
from parity.stats.numerics.linalg import eigenvalues
from parity.stats.numerics.memo import remembering
from parity.stats.numerics.random import RandomStream
from parity.validation.engines import ask_r
from parity.validation.specs.fa_parallel import FA_PARALLEL


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fa": "pc"},
        {"fa": "fa", "quant": 0.5},
        {"sim": False},
        {"smc": True},
        {"fm": "pa"},
        {"fm": "ml", "nfactors": 2},
        {"use": "complete"},
        {"n_obs": 153},
        {"draws": "wishart"},
        {"draws": "wishart", "fa": "pc"},
    ],
    ids=str,
)
def test_raw_data_with_gaps_agree_with_r_draw_for_draw(agrees, dataset, options):
    agrees(parity.fa_parallel, x=dataset("airquality"), n_iter=3, seed=7, **options)


@pytest.mark.parametrize("draws", ["normal", "wishart"])
@pytest.mark.parametrize("n_obs", [305, 6])
def test_a_matrix_agrees_with_r(agrees, dataset, draws, n_obs):
    matrix = dataset("Harman23.cor")["cov"]
    agrees(parity.fa_parallel, x=matrix, n_obs=n_obs, n_iter=4, seed=1, draws=draws)


def test_a_matrix_agrees_with_r_from_squared_multiple_correlations(agrees, dataset):
    agrees(parity.fa_parallel, x=dataset("Harman23.cor")["cov"], n_obs=305, smc=True, seed=1)


def test_polychoric_input_agrees_with_r(agrees, dataset):
    items = dataset("bfi", "psych").iloc[:200, :4]
    agrees(parity.fa_parallel, x=items, cor="poly", n_iter=2, seed=1)
    binary = (items > 3).astype(float).where(items.notna())
    agrees(parity.fa_parallel, x=binary, cor="tet", n_iter=2, seed=1)


def test_the_mended_steps_in_r_repeat_the_draws_of_psych(r, dataset):
    arguments = {"x": dataset("airquality").iloc[:, :4], "n_iter": 1, "seed": 3}
    plain, corrected = (ask_r(r, FA_PARALLEL, arguments, suffix) for suffix in ("", "_corrected"))
    assert set(corrected.outputs) == {"nfact", "fa_values", "fa_sim", "fa_simr", "fa_threshold"}
    for field, table in corrected.outputs.items():
        np.testing.assert_allclose(table, plain.outputs[field], atol=1e-5)


def test_a_resample_with_a_constant_column_is_drawn_again(agrees):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4))).add_prefix("v")
    agrees(parity.fa_parallel, x=table.assign(rare=np.eye(20)[0]), fa="pc", n_iter=10, seed=2)


@pytest.mark.parametrize(("n", "p"), [(50, 4), (30, 40), (600, 260)])
def test_the_fast_fit_ends_where_fa_does(n, p):
    r = simulate(RandomStream(3), n, p, "normal")().r
    expected = extract(r, 1, "minres").values
    np.testing.assert_allclose(one_factor_values(r, eigenvalues(r)), expected, atol=1e-7)


@pytest.mark.parametrize(("n", "p"), [(20, 5), (4, 6)])
def test_wishart_draws_have_the_distribution_of_normal_ones(n, p):
    stream = RandomStream(1)
    wishart, normal = (
        np.array([simulate(stream, n, p, draws)().r for _ in range(600)])
        for draws in ("wishart", "normal")
    )
    assert (n - 1) * np.mean(wishart[:, -1, :-1] ** 2) == pytest.approx(1, abs=0.1)
    largest = [np.linalg.eigvalsh(matrices)[:, -1] for matrices in (wishart, normal)]
    assert ks_2samp(*largest).pvalue > 0.01


@pytest.mark.parametrize("draws", ["normal", "wishart"])
def test_neither_threads_nor_shared_noise_change_a_digit(draws):
    r = parity.cor(np.random.default_rng(1).normal(size=(300, 150)))
    options = {"n_obs": 300, "n_iter": 5, "seed": 1, "draws": draws}
    with threadpool_limits(1):
        alone = parity.fa_parallel(r, **options)
    with threadpool_limits(2), remembering():
        parity.fa_parallel(r, fa="pc", **options)
        again = parity.fa_parallel(r, **options)
        other = parity.fa_parallel(r, **options | {"seed": 2})
    np.testing.assert_array_equal([again.pc_sim, again.fa_sim], [alone.pc_sim, alone.fa_sim])
    assert (other.pc_sim != alone.pc_sim).all()


def test_wishart_draws_serve_a_billion_rows(dataset):
    found = parity.fa_parallel(dataset("Harman23.cor")["cov"], 10**9, draws="wishart", seed=1)
    assert found.ncomp == 2
    np.testing.assert_allclose(found.components.threshold, 1, atol=1e-3)


@given(st.lists(st.floats(-1, 1).filter(lambda lead: abs(lead) > 1e-6), min_size=1, max_size=6))
def test_the_margins_are_how_far_the_thresholds_can_move(leads):
    def shifted(by):
        return Spectrum.of(np.array(leads), [np.full(len(leads), by)], [], 0.95)

    found = shifted(0.0)
    if found.margin_kept is not None:
        assert shifted(0.99 * found.margin_kept).count == found.count
        assert shifted(1.01 * found.margin_kept).count < found.count
    if found.margin_next is not None:
        assert shifted(-0.99 * found.margin_next).count == found.count
        assert shifted(-1.01 * found.margin_next).count > found.count


def test_the_result_prints_and_plots_the_threshold_that_decides(dataset):
    found = parity.fa_parallel(dataset("mtcars"), fa="pc", seed=1)
    assert "the number of components is 2" in repr(found)
    assert found.factors is found.nfact is found.fa_sim is None
    drawn = [list(line.get_ydata()) for line in found.plot_scree(Figure().subplots()).lines]
    assert list(found.components.threshold) in drawn


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "Give n_obs"),
        ({"n_obs": 32, "sim": False}, "only resampling"),
        ({"n_obs": 32, "quant": 95}, "quant=95"),
        ({"n_obs": 32, "fa": "PC"}, "not known"),
        ({"n_obs": 8, "fm": "ml"}, "singular"),
    ],
)
def test_what_r_would_substitute_is_an_error(dataset, options, complaint):
    with pytest.raises(InputError, match=complaint):
        parity.fa_parallel(dataset("mtcars").corr(), **options)


def test_another_row_count_than_the_data_have_is_pointed_out(dataset):
    with pytest.warns(ParityWarning, match="the data have 32"):
        parity.fa_parallel(dataset("mtcars"), n_obs=30, fa="pc", seed=1)


def test_columns_that_cannot_be_resampled_are_refused():
    with pytest.raises(Refusal, match="nearly constant"):
        parity.fa_parallel(np.eye(31)[:, :30], fa="pc", seed=1)


def test_copied_variables_meet_their_bound_together(agrees, dataset):
    epil = dataset("epil", "MASS")
    x = epil.assign(trt=epil["trt"].cat.codes)
    agrees("fa_parallel", x=parity.cor(x, method="kendall"), n_obs=236, n_iter=2, seed=1)


def test_components_of_a_wide_table_do_not_depend_on_counting_factors_too():
    x = np.random.default_rng(1).normal(size=(8, 20))
    alone, both = (parity.fa_parallel(x, fa=fa, n_iter=3, seed=1) for fa in ("pc", "both"))
    np.testing.assert_allclose(alone.pc_sim, both.pc_sim, rtol=0, atol=1e-12)
