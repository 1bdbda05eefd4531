import pytest
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

import parity
from tests.stats.synthetic import factor_data

X = factor_data(1, 200, phi=0.6).rename(index=lambda at: f"case {at}")
FIT = parity.fa(X.assign(v0=-X["v0"]), 3)


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


def words(ax):
    return [text.get_text() for text in ax.texts]


def arrows(ax):
    return [one for one in ax.get_children() if isinstance(one, FancyArrowPatch)]


def test_a_diagram_has_a_path_for_each_variable_and_each_correlation(ax):
    FIT.plot_diagram(ax)
    assert words(ax)[:9] == parity.fa_sort(FIT).loadings.index.tolist()
    assert len(arrows(ax)) == 9 + 3
    assert [arrow.get_linestyle() for arrow in arrows(ax)].count("--") == 1
    assert f"−{FIT.loadings.loc['v0'].abs().max():.2f}" in words(ax)


def test_without_simple_every_loading_from_the_cut_has_a_path(ax):
    parity.fa_diagram(FIT.loadings, cut=0.05, simple=False, ax=ax)
    assert len(arrows(ax)) == (FIT.loadings.abs() >= 0.05).sum().sum() > 9


def test_omega_draws_the_general_factor(ax):
    parity.omega(X).plot_diagram(ax, cut=0.3)
    assert {"g", "F1*"} <= set(words(ax))


def test_a_sorted_correlation_plot_puts_each_factors_variables_together(ax):
    parity.cor_plot(X, sort=True, ax=ax)
    factors = [int(label.get_text()[1:]) % 3 for label in ax.get_yticklabels()]
    assert [len(set(factors[at : at + 3])) for at in (0, 3, 6)] == [1, 1, 1]


def test_a_biplot_names_the_outermost_cases_first(ax):
    fit = parity.prcomp(X)
    fit.plot_biplot(ax, labels=True)
    assert (fit.x.iloc[:, :2] ** 2).sum(axis=1).idxmax() in words(ax)
    with pytest.raises(parity.InputError, match="each of the 200 cases"):
        fit.plot_biplot(ax, labels=["a"])


def test_vss_draws_a_line_for_each_complexity(ax):
    parity.vss(X, n=3).plot(ax)
    assert [text.get_text()[-1] for text in ax.get_legend().get_texts()] == ["1", "2", "3"]


def test_printing_sorts_and_blanks_the_loadings_alone(capsys):
    FIT.print(cut=0.3, sort=True)
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line.startswith("v")]
    assert [row[0] for row in rows] == parity.fa_sort(FIT).loadings.index.tolist()
    assert {len(row) for row in rows} == {1 + 1 + 3}  # the name, one loading, h2, u2 and com


def test_a_diagram_reads_phi_by_its_labels():
    phis = FIT.phi, FIT.phi.iloc[::-1, ::-1]
    plain, shuffled = (words(parity.fa_diagram(FIT.loadings, phi, cut=0)) for phi in phis)
    assert plain == shuffled


def test_psychs_drawing_options_are_accepted():
    assert words(parity.fa_diagram(FIT, rsize=0.2, e_size=0.1)) == words(parity.fa_diagram(FIT))
    assert words(parity.cor_plot(X, numbers=True, xlas=2)) == words(parity.cor_plot(X))


def test_omega_is_drawn_with_its_general_factor():
    assert "g" in words(parity.fa_diagram(parity.omega(X, 3)))


def test_printing_takes_factanals_cutoff_and_names_a_misspelt_option(capsys):
    FIT.print(cut=0.3)
    expected = capsys.readouterr().out
    FIT.print(cutoff=0.3)
    assert capsys.readouterr().out == expected
    with pytest.raises(parity.InputError, match="Did you mean 'digits'"):
        FIT.print(digit=3)


@pytest.mark.parametrize("fit", [FIT, parity.omega(X)], ids=["fa", "omega"])
def test_a_diagram_shows_labels_by_name_or_in_order(ax, fit):
    parity.fa_diagram(fit, labels={"v1": "sleep"}, ax=ax)
    assert {"sleep", "v2"} <= set(words(ax))
    parity.fa_diagram(fit, labels=list("abcdefghi"), ax=ax)
    assert set("abcdefghi") <= set(words(ax))
    with pytest.raises(parity.InputError, match="does not fit the 9 variables"):
        parity.fa_diagram(fit, labels=["a"])


def test_a_correlation_plots_labels_follow_the_chosen_variables(ax):
    parity.cor_plot(X, labels=list("abcdefghi"), select=["v0", "v1", 4], sort=True, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "a", "d"]
