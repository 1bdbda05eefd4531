from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import parity
from parity.stats.cluster.dist import MAX_ROWS, Metric, dist
from parity.stats.cluster.hclust import Linkage
from tests.support import case_table, case_value

METHODS = get_args(Linkage)
REFUSED = ("both_refuse",)


def tied(seed, n=24):
    return squareform(np.random.default_rng(seed).integers(1, 5, n * (n - 1) // 2) / 10)


@pytest.fixture(scope="module")
def cars(dataset):
    return 1 - parity.cor(dataset("mtcars"))


@pytest.mark.parametrize("method", METHODS)
def test_trees_and_cuts_equal_r(agrees, cars, method):
    agrees(parity.hclust, d=cars, method=method)
    agrees(parity.hclust, d=cars, method=method, members=np.arange(1, 12))
    tree = parity.hclust(cars, method)
    agrees(parity.cutree, tree=tree, k=list(range(1, 12)))
    agrees(parity.rect_hclust, tree=tree, k=4)


@pytest.mark.parametrize("method", METHODS)
def test_ties_are_broken_as_in_r(r, method):
    for seed in range(15):
        d = tied(seed) if seed else 1 - np.eye(9)
        theirs = r.call("parity_hclust", {"d": d, "method": method}, "procedures/hclust.R").value
        tree = parity.hclust(d, method)
        np.testing.assert_array_equal(tree.merge, theirs["merge"])
        np.testing.assert_array_equal(tree.order, theirs["order"])
        np.testing.assert_allclose(tree.height, theirs["height"], rtol=1e-14)


@pytest.mark.parametrize("d", [[3.0], [[0, 3], [3, 0]], [1.0, 2.0, 3.0], -tied(1)])
def test_vectors_pairs_and_negative_distances(agrees, d):
    agrees(parity.hclust, d=d)
    agrees(parity.cutree, tree=parity.hclust(d), k=2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("places", [1, 2, 12])
def test_variables_that_share_one_neighbour_are_joined_as_in_r(agrees, method, places):
    loadings = np.linspace(0.3, 0.95, 60) + np.random.default_rng(1).uniform(0, 0.04, 60)
    d = (1 - np.outer(loadings, loadings)).round(places) * (1 - np.eye(60))
    agrees("hclust", d=pd.DataFrame(d).rename(index=str, columns=str), method=method)


def test_cuts_at_a_height(agrees, cars):
    tree = parity.hclust(cars, "average")
    for h in (tree.height[4], 0.5, 9.0):
        agrees(parity.cutree, tree=tree, h=h)
        agrees(parity.rect_hclust, tree=tree, h=h)
    agrees(parity.cutree, tree=tree, h=[0.0, 0.3, 1.0])
    assert list(parity.cutree(tree, h=[0.3, 1.0])) == [0.3, 1.0]


def test_refusals_are_rs(agrees, cars):
    tree = parity.hclust(cars)
    agrees(parity.hclust, d=[[0.0]], outcomes=REFUSED)
    agrees(parity.hclust, d=[1, np.nan, 2], outcomes=REFUSED)
    for k in (0, 12):
        agrees(parity.cutree, tree=tree, k=k, outcomes=REFUSED)
    for k in (1, 11):
        agrees(parity.rect_hclust, tree=tree, k=k, outcomes=REFUSED)
    agrees(parity.rect_hclust, tree=tree, h=0.0, outcomes=REFUSED)


@pytest.mark.parametrize("method", ["centroid", "median"])
def test_a_tree_whose_heights_decrease_gives_exactly_k_groups(agrees, method):
    x = case_table("cutree-centroid")
    d = dist(((x - x.mean()) / x.std()).T)
    np.testing.assert_allclose(squareform(d), case_value("cutree-centroid", "dist"), rtol=1e-13)
    expected = case_value("cutree-centroid", method)
    tree = parity.hclust(d**2, method)
    assert tree.merge.tolist() == expected["merge"]
    assert (np.diff(tree.height) < 0).any()
    assert parity.cutree(tree, k=range(1, 16)).to_numpy().tolist() == expected["cut"]
    agrees(parity.cutree, tree=tree, h=80, outcomes=REFUSED)


@given(st.integers(0, 999), st.sampled_from(METHODS), st.integers(2, 23))
def test_boxes_are_cutrees_groups_numbered_left_to_right(seed, method, k):
    tree = parity.hclust(tied(seed), method)
    groups, boxes = parity.cutree(tree, k), parity.rect_hclust(tree, k)
    assert groups.unique().tolist() == list(range(1, k + 1))
    assert (pd.factorize(boxes)[0] + 1 == groups).all()
    assert boxes.iloc[tree.order - 1].is_monotonic_increasing


@pytest.mark.parametrize(
    ("ours", "theirs"), [("single", "single"), ("average", "average"), ("ward.D2", "ward")]
)
def test_the_linkage_form_is_scipys(ours, theirs):
    d = pdist(np.random.default_rng(0).normal(size=(60, 3)))
    tree = parity.hclust(d, ours)
    np.testing.assert_allclose(
        tree.to_linkage()[:, 2:], hierarchy.linkage(d, theirs)[:, 2:], rtol=1e-12
    )
    assert (hierarchy.leaves_list(tree.to_linkage()) + 1 == tree.order).all()


def test_only_the_lower_triangle_is_read_and_the_input_is_left_alone():
    d = tied(3)
    expected = parity.hclust(d, "ward.D2").merge
    assert (d == tied(3)).all()
    for upper in (0, np.nan):
        lower = np.where(np.tri(24), d, upper)
        assert (parity.hclust(lower, "ward.D2").merge == expected).all()
    with pytest.warns(parity.ParityWarning, match="not symmetric"):
        assert (parity.hclust(d + np.triu(tied(4)), "ward.D2").merge == expected).all()


def test_a_tree_prints_and_plots_itself(cars):
    tree = parity.hclust(cars, "average")
    assert "Number of objects: 11" in repr(tree)
    for k, boxes in [(None, 0), (1, 0), (3, 3), (11, 11)]:
        ax = tree.plot(k, ax=Figure().subplots())
        assert len(ax.patches) == boxes
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list(cars.index[tree.order - 1])


@pytest.mark.parametrize("method", get_args(Metric))
def test_dist_equals_r(agrees, method):
    rng = np.random.default_rng(5)
    x = rng.integers(-2, 3, (30, 4)) * rng.random((30, 4))
    x[rng.random(x.shape) < 0.3] = np.nan
    x[:2] = 0
    agrees(dist, x=x, method=method, p=3)


@pytest.mark.parametrize("method", ["euclidean", "manhattan"])
def test_dist_keeps_rs_ties_to_the_last_bit(r, method):
    x = np.random.default_rng(2).integers(0, 9, (40, 20)) / 10
    theirs = r.call("parity_dist", {"x": x, "method": method}, "procedures/hclust.R").value
    np.testing.assert_array_equal(squareform(dist(x, method)), theirs["distances"])


def test_cases_may_share_a_name():
    x = pd.DataFrame({"score": [0.0, 0.1, 5.0]}, index=["北京", "上海", "北京"])
    groups = parity.cutree(parity.hclust(dist(x)), 2)
    assert list(groups.items()) == [("北京", 1), ("上海", 1), ("北京", 2)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: parity.hclust(np.ones((5, 3))), "not a distance matrix"),
        (lambda tree: parity.hclust([1, 2]), "not a distance matrix"),
        (lambda tree: parity.hclust([1], "wart"), "'ward.D', 'ward.D2'"),
        (lambda tree: parity.hclust([1], members=[1]), "2 sizes"),
        (lambda tree: parity.cutree(tree), "either k"),
        (lambda tree: parity.cutree(tree, k=2, h=1), "either k"),
        (lambda tree: parity.cutree(tree, k=2.5), "whole number"),
        (lambda tree: parity.cutree(tree, h="high"), "h='high'"),
        (lambda tree: parity.rect_hclust(tree, k=[2, 3]), "one cut"),
        (lambda tree: dist([[1, 2]], "minkowski", p=0), "above 0"),
        (lambda tree: dist(np.zeros(MAX_ROWS + 1)), "too many"),
    ],
)
def test_bad_input_says_what_to_do(call, message):
    with pytest.raises(parity.InputError, match=message):
        call(parity.hclust(tied(0)))


def test_members_are_matched_by_label(agrees):
    d = parity.dist(pd.DataFrame({"x": [0, 1, 5, 11]}, list("abcd"))) ** 2
    sizes = {"d": 9, "a": 1, "c": 4, "b": 7}
    expected = parity.hclust(d, "centroid", [1, 7, 4, 9]).height.tolist()
    for members in (sizes, pd.Series(sizes), pd.Series([1, 7, 4, 9])):
        assert parity.hclust(d, "centroid", members).height.tolist() == expected
    agrees("hclust", d=d, method="centroid", members=pd.Series(sizes))
    with pytest.raises(parity.InputError, match="labels of members"):
        parity.hclust(d, "centroid", pd.Series(sizes).rename({"a": "z"}))


@pytest.mark.parametrize("method", ["euclidean", "maximum", "manhattan", "canberra", "binary"])
def test_infinite_values_count_as_in_r(agrees, method):
    x = np.array([[0, 1, np.inf, 2], [1, 1, np.inf, 0], [3, 0, 1, 1], [1, 2, -np.inf, np.nan]])
    agrees("dist", x=x, method=method)


def test_members_from_rs_table_have_their_numbers_as_text():
    d, sizes = parity.dist(np.arange(10.0) ** 2), np.arange(1, 11)
    counted = pd.Series(sizes, sizes.astype(str))
    assert (
        parity.hclust(d, "ward.D", counted).height == parity.hclust(d, "ward.D", sizes).height
    ).all()
