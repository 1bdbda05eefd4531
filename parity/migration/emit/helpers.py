"""What R does in one call and pandas does not. A port gets its own copy of those that it uses."""

import re
import unicodedata
import warnings
from typing import Any

import numpy as np
import pandas as pd
import PIL.Image
import scipy

import parity

__all__ = [
    "all_but",
    "as_character",
    "as_tree",
    "beyond_whiskers",
    "by_group",
    "class_of",
    "classical_scaling",
    "clean_name",
    "cophenetic",
    "dummy_columns",
    "filled",
    "from_triangle",
    "gower",
    "indicators",
    "join",
    "least_squares",
    "make_name",
    "make_unique",
    "model_matrix",
    "multinormal",
    "near_zero_variance",
    "partition",
    "pca_ind",
    "pca_var",
    "pivot_wider",
    "read_image",
    "read_text_table",
    "rows_if",
    "sample_split",
    "svd",
    "weighted_draws",
]


def read_text_table(path: Any, na_values: Any = ("NA",), **options: Any) -> Any:
    """Read as R does: a blank cell is missing among numbers, and empty text among words."""
    options["keep_default_na"] = False
    table = pd.read_csv(path, na_values=["", *na_values], **options)
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    table[text] = pd.read_csv(path, na_values=na_values, **options)[text]
    return table


def as_character(values: Any) -> Any:
    """Text as R writes it: 1 and not 1.0. A missing value stays missing."""
    text = values.map(lambda one: f"{one:.15g}" if isinstance(one, float) else str(one))
    return text.astype(object).where(values.notna())


def class_of(column: Any) -> Any:
    """R's class. One missing value makes pandas keep whole numbers as fractions."""
    if column.dtype == "category":
        return "factor"
    known = column.dropna().infer_objects()
    if known.dtype.kind == "f":
        return "integer" if column.hasnans and (known % 1 == 0).all() else "numeric"
    return {"i": "integer", "u": "integer", "b": "logical"}.get(known.dtype.kind, "character")


def as_tree(table: Any, method: Any = "saved") -> Any:
    """A tree that R made, from the table in which it was saved."""
    merges = table.iloc[:-1]
    return parity.Tree(
        merge=merges[["left", "right"]].to_numpy(dtype=int),
        height=merges["height"].to_numpy(dtype=float),
        order=table["order"].to_numpy(dtype=int),
        labels=pd.Index(table.get("label", range(len(table)))).rename(None),
        method=method,
    )


def make_name(name: Any) -> Any:
    """A column name as R's make.names gives it."""
    name = "" if name.startswith("Unnamed: ") else name.strip()
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def clean_name(name: Any) -> Any:
    """A column name in snake case, as janitor's clean_names gives it."""
    name = name.replace("%", " percent ").replace("#", " number ")
    letters = unicodedata.normalize("NFKD", re.sub("['\"]", "", name))
    name = "".join(letter for letter in letters if not unicodedata.combining(letter))
    name = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    name = re.sub(r"[\W_]+", "_", name).strip("_").lower()
    return name if name[:1].isalpha() else f"x{name}"


def pivot_wider(
    table: Any, names_from: Any, values_from: Any, id_cols: Any = None, fill: Any = None
) -> Any:
    """One column for each name. Rows and columns come in the order of first appearance."""
    ids = id_cols or list(table.columns.drop([names_from, values_from]))
    wide = table.set_index([*ids, names_from])[values_from].unstack(fill_value=fill)
    wide = wide[table[names_from].unique()].rename(columns=str).rename_axis(columns=None)
    return table[ids].drop_duplicates().merge(wide.reset_index(), how="left")


def filled(table: Any, where: Any, values: Any) -> Any:
    """With new values in the cells of a mask, column by column, or at rows and columns from 1."""
    cells = table.to_numpy(dtype=float, copy=True)
    if np.asarray(where).dtype == bool:
        cells.T[np.asarray(where).T] = values
    else:
        cells[tuple(np.asarray(where, dtype=int).T - 1)] = values
    return pd.DataFrame(cells, table.index, table.columns)


def join(left: Any, right: Any, on: Any, how: Any) -> Any:
    """A right or outer join in dplyr's order: the rows of `left`, then those that it lacks."""
    both = left.assign(_left=range(len(left))).merge(
        right.assign(_right=range(len(right))), on=on, how=how, suffixes=(".x", ".y")
    )
    return both.sort_values(["_left", "_right"], ignore_index=True).drop(
        columns=["_left", "_right"]
    )


def rows_if(table: Any, condition: Any) -> Any:
    """R's table[condition, ]: where the condition is missing, so is a whole row."""
    at = np.flatnonzero(condition.fillna(True))
    rows = table.reset_index(drop=True).reindex(np.where(condition.isna().iloc[at], -1, at))
    return rows.set_axis(table.index[at])


def all_but(table: Any, unwanted: Any, axis: Any = 0) -> Any:
    """R's table[-which(unwanted), ], or table[-positions, ]. With nothing to drop, R drops all."""
    at = np.ravel(pd.DataFrame(unwanted).convert_dtypes().fillna(False).to_numpy().tolist())
    at = np.flatnonzero(at) if at.dtype == bool else at
    if not at.size:
        warnings.warn("There is nothing to leave out, so, as in R, nothing is kept.", stacklevel=2)
    return table.loc(axis=axis)[~np.isin(range(table.shape[axis]), at) & bool(at.size)]


def by_group(table: Any, keys: Any, verb: Any) -> Any:
    """The rows that the verb gives for each group, labelled by their places in the table."""
    groups = table.reset_index(drop=True).groupby(keys, dropna=False, observed=True)
    return pd.concat([verb(rows) for _, rows in groups])


def svd(table: Any) -> Any:
    """The singular value decomposition, under R's names."""
    u, d, v = np.linalg.svd(np.asarray(table, dtype=float), full_matrices=False)
    return {"d": pd.Series(d), "u": pd.DataFrame(u), "v": pd.DataFrame(v.T)}


def from_triangle(values: Any, names: Any = None) -> Any:
    """A symmetric matrix from its lower triangle, which is given row by row with the diagonal."""
    cells = np.zeros([int(np.sqrt(2 * len(values)))] * 2)
    cells[np.tril_indices(len(cells))] = values
    return pd.DataFrame(cells + np.tril(cells, -1).T, names, names)


def cophenetic(tree: Any) -> Any:
    """For each two objects, the height at which the tree joins them."""
    heights = np.zeros((len(tree.labels), len(tree.labels)))
    members = {-at - 1: [at] for at in range(len(heights))}
    for step, ((left, right), height) in enumerate(zip(tree.merge, tree.height, strict=True), 1):
        heights[np.ix_(members[left], members[right])] = height
        members[step] = members.pop(left) + members.pop(right)
    return pd.DataFrame(heights + heights.T, tree.labels, tree.labels)


def model_matrix(table: Any, intercept: Any = True) -> Any:
    """Numbers as they are, and a column of 0 and 1 for each level of a factor but the first."""
    parts = [pd.Series(1.0, table.index, name="(Intercept)")] if intercept else []
    for name, column in table.items():
        if column.dtype.kind not in "iuf":
            levels = column.map({False: "FALSE", True: "TRUE"}) if column.dtype == bool else column
            column = pd.get_dummies(levels, name, prefix_sep="", drop_first=intercept, dtype=float)
            intercept = True  # Without one, only the first factor keeps all its levels.
        parts.append(column)
    return pd.concat(parts, axis=1)


def near_zero_variance(column: Any) -> Any:
    """caret's test: one value, or few of which the commonest outnumbers the next 19 to 1."""
    counts = column.value_counts().loc[lambda count: count > 0].to_numpy()
    return len(counts) < 2 or (counts[0] > 19 * counts[1] and len(counts) <= len(column) / 10)


def weighted_draws(rng: Any, weights: Any, size: Any) -> Any:
    """Positions drawn with replacement, as R draws them: the likeliest is tried first."""
    shares = np.asarray(weights, dtype=float) / np.sum(weights)
    order = np.argsort(-shares, kind="stable")
    return order[np.searchsorted(np.cumsum(shares[order])[:-1], rng.uniform(size))]


def multinormal(rng: Any, size: Any, mean: Any, cov: Any, by_row: Any = False) -> Any:
    """The draws of MASS's mvrnorm, or with by_row those of mvtnorm's rmvnorm."""
    values, vectors = scipy.linalg.eigh(cov)
    root = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    draws = rng.normal(size * len(cov)).reshape((size, -1), order="C" if by_row else "F")
    draws = draws @ (vectors[:, ::-1] if by_row else np.eye(len(cov))) @ root.T
    named = mean.index if isinstance(mean, pd.Series) else getattr(cov, "columns", None)
    return pd.DataFrame(draws + np.asarray(mean), columns=None if by_row else named)


def partition(rng: Any, outcome: Any, share: Any) -> Any:
    """caret's training rows, from 1: a share of each class, or of each quarter of the numbers."""
    if outcome.dtype.kind in "iuf":
        edges = outcome.quantile(np.linspace(0, 1, min(5, len(outcome)))).unique()
        outcome = pd.cut(outcome, edges, include_lowest=True)
    codes = outcome.astype("category").cat.codes.to_numpy()
    groups = [np.flatnonzero(codes == code) + 1 for code in np.unique(codes)]
    drawn = [
        rows[rng.sample(len(rows), int(np.ceil(len(rows) * share)))] if len(rows) > 1 else rows
        for rows in groups
    ]
    return pd.Series(np.sort(np.concatenate(drawn)), name="Resample1")


def sample_split(rng: Any, outcome: Any, share: Any) -> Any:
    """caTools' training rows: true for a share of each class, or of all if the classes are many."""
    codes = pd.factorize(outcome)[0]
    is_plain = not 1 < codes.max() + 1 <= len(codes) / 2
    chosen = np.zeros(len(codes), dtype=bool)
    for code in [0] if is_plain else range(codes.max() + 1):
        rows = np.flatnonzero((codes == code) | is_plain)
        count = int(len(rows) * share) if is_plain else round(len(rows) * share)
        chosen[rows[np.argsort(rng.uniform(len(rows)))[:count]]] = True
    return chosen


def beyond_whiskers(values: Any) -> Any:
    """The points that a box plot draws on their own. Its box ends at the medians of the halves."""
    ordered = np.sort(values.dropna())
    half = (len(ordered) + 1) // 2
    low, high = np.median(ordered[:half]), np.median(ordered[-half:])
    return values[(values < low - 1.5 * (high - low)) | (values > high + 1.5 * (high - low))]


def gower(table: Any) -> Any:
    """Gower's distances: the mean, over the columns that both rows have, of a gap from 0 to 1."""
    total, count = np.zeros((2, len(table), len(table)))
    for _, column in table.items():
        is_number = column.dtype.kind in "iuf"
        values = column if is_number else column.astype("category").cat.codes.mask(column.isna())
        values = ((values - values.min()) / (values.max() - values.min() or 1)).to_numpy(float)
        gaps = np.abs(values[:, None] - values)
        is_ordered = is_number or getattr(column.dtype, "ordered", False)
        total += np.nan_to_num(gaps if is_ordered else np.sign(gaps))
        count += ~np.isnan(gaps)
    return pd.DataFrame(total / count, table.index, table.index)


def classical_scaling(distances: Any, dimensions: Any) -> Any:
    """R's cmdscale: points whose distances are as near as can be to those given."""
    squares = distances.to_numpy() ** 2
    squares = squares - squares.mean(axis=0)
    values, vectors = scipy.linalg.eigh(-(squares - squares.mean(axis=1)[:, None]) / 2)
    points = vectors[:, ::-1][:, :dimensions] * np.sqrt(values[::-1][:dimensions])
    return pd.DataFrame(points, distances.index)


def pca_var(fit: Any) -> Any:
    """The variables on the components, as factoextra gives them."""
    coord = (fit.loadings * fit.sdev).set_axis(
        [f"Dim.{at + 1}" for at in range(len(fit.sdev))], axis=1
    )
    return {
        "coord": coord,
        "cor": coord,
        "cos2": coord**2,
        "contrib": 100 * coord**2 / (coord**2).sum(),
    }


def pca_ind(fit: Any) -> Any:
    """The cases on the components, as factoextra gives them."""
    coord = fit.scores.set_axis([f"Dim.{at + 1}" for at in range(len(fit.sdev))], axis=1)
    cos2 = (coord**2).div((coord**2).sum(axis=1), axis=0)
    return {
        "coord": coord,
        "cos2": cos2,
        "contrib": 100 * coord**2 / fit.sdev.to_numpy() ** 2 / len(coord),
    }


def make_unique(names: Any) -> Any:
    """A name that comes again gets .1, then .2."""
    names = pd.Series(list(names))
    turn = names.groupby(names).cumcount()
    return names.where(turn == 0, names + "." + turn.astype(str))


def least_squares(design: Any, outcome: Any) -> Any:
    """The parts of R's lm that hold numbers for each term or case."""
    weights = pd.Series(np.linalg.lstsq(design, outcome, rcond=None)[0], design.columns)
    fitted = design @ weights
    return {"coefficients": weights, "fitted.values": fitted, "residuals": outcome - fitted}


def dummy_columns(table: Any, drops_first: Any) -> Any:
    """As caret's dummyVars: a column of 0 and 1 for each level, in the place of its factor."""
    parts = []
    for name, column in table.items():
        if column.dtype.kind not in "iuf":
            joint = "." if column.dtype == "category" else ""
            coded = pd.get_dummies(column, name, joint, drop_first=drops_first, dtype=float)
            column = coded.mask(column.isna(), axis=0)
        parts.append(column)
    return pd.concat(parts, axis=1)


def indicators(table: Any, drops_first: Any) -> Any:
    """As dummy_cols: a column of 0 and 1 for each level, and one more if any value is missing."""
    parts = []
    for name, column in table.items():
        coded = pd.get_dummies(column, name, drop_first=drops_first, dtype=int)
        coded = coded.rename(columns=lambda label: label.removesuffix(".0"))
        parts.append(coded.mask(column.isna(), axis=0))
        if column.hasnans:
            parts.append(column.isna().astype(int).rename(f"{name}_NA"))
    return pd.concat(parts, axis=1)


def read_image(path: Any) -> Any:
    """Rows by columns by colours, from 0 to 1."""
    with PIL.Image.open(path) as image:
        return np.asarray(image) / 255
