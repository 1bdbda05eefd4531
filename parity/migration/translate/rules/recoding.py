"""Replacing values by others."""

import numpy as np
import pandas as pd

from parity.migration.trace.syntax import (
    TRUE,
    Call,
    Constant,
    Expression,
    Untranslatable,
    word,
)
from parity.migration.translate.expressions import Translator, is_text, rule
from parity.migration.translate.rules.columns import as_dict
from parity.migration.translate.rules.operators import vector


@rule("case_when")
def _case_when(py: Translator, dots: Call, default: Expression = Constant(np.nan)) -> str:
    cases = [one.arguments for one in dots.arguments if isinstance(one, Call)]
    if cases[-1][0] == TRUE:
        default = cases.pop()[1]
    conditions, choices = (", ".join(map(py.code, side)) for side in zip(*cases, strict=True))
    otherwise, value = py.both(default)
    if is_text(py.both(cases[0][1])[1]) and np.isscalar(value) and pd.isna(value):
        otherwise = "None"
    return f"np.select([{conditions}], [{choices}], {otherwise})"


@rule("case_match")
def _case_match(
    py: Translator, x_: Expression, dots: Call, default: Expression = Constant(np.nan)
) -> str:
    cases = [one.arguments for one in dots.arguments if isinstance(one, Call)]
    return _case_when(
        py,
        Call.of("...", *(Call.of("~", Call.of("%in%", x_, old), new) for old, new in cases)),
        default,
    )


def _by_rules(py: Translator, x: Expression, rules: str) -> str:
    """car's `recode(x, "1:2 = 0; c(3, 5) = 1; else = NA")`, for numbers."""
    cases, default = [], x
    for old, new in (one.split("=") for one in rules.replace(" ", "").split(";") if one.strip()):
        value = Constant(float(new.replace("NA", "nan")))
        if old == "else":
            default = value
            continue
        if ":" in old:
            ends = old.replace("lo", "-inf").replace("hi", "inf").split(":")
            test = Call.of("between", x, *(Constant(float(one)) for one in ends))
        else:
            numbers = old.removeprefix("c").strip("()").replace("NA", "nan").split(",")
            test = Call.of("%in%", x, Constant(list(map(float, numbers))))
        cases.append(Call.of("~", test, value))
    return _case_when(py, Call.of("...", *cases), default)


@rule("mapvalues")
def _map_values(py: Translator, x: Expression, dots: Call) -> str:
    given, _ = dots.matched(("from", "to", "warn_missing"))
    new = f"dict(zip({vector(py, given['from'])}, {vector(py, given['to'])}, strict=True))"
    code, values = py.pandas(x)
    return f"{code}.{'cat.rename_categories' if values.dtype == 'category' else 'replace'}({new})"


@rule("reverse.code")
def _reverse(
    py: Translator, keys: Expression, items: Expression, mini: Expression, maxi: Expression
) -> str:
    """psych adds a minus to the names of the items that it reverses."""
    (code, _), (signs, values) = py.frame(items), py.array(keys)
    if is_text(values):
        raise Untranslatable("reverse.code")
    turned = f"{code} * {signs} + ({signs} < 0) * np.add({py.code(mini)}, {py.code(maxi)})"
    return f"({turned}).set_axis({code}.columns + np.where({signs} < 0, '-', ''), axis=1)"


@rule("na.aggregate")
def _mean_filled(py: Translator, object: Expression) -> str:
    return py.using(py.pandas(object)[0], lambda _, one: f"{one}.fillna({one}.mean())")


@rule("recode", "Recode")
def _recode(py: Translator, x_: Expression, dots: Call) -> str:
    if dots.names in (("",), ("recodes",)):
        return _by_rules(py, x_, py.constant(dots.arguments[0]))
    code, values = py.pandas(x_)
    if values.dtype == "category":
        code += ".astype(object)"
    new = {
        name if is_text(values) else float(name): py.code(one)
        for name, one in dots.pairs
        if name != ".default"
    }
    default = dict(dots.pairs).get(".default")
    if default:
        return f"{code}.map({as_dict(new)}).fillna({py.code(default)}).mask({code}.isna())"
    is_same_kind = is_text(values) == is_text(py.both(dots.arguments[0])[1])
    return f"{code}.{'replace' if is_same_kind else 'map'}({as_dict(new)})"


@rule("na_if")
def _na_if(py: Translator, x: Expression, y: Expression) -> str:
    return f"{py.pandas(x)[0]}.replace({vector(py, y)}, np.nan)"


@rule("replace_na", "coalesce")
def _replace_na(py: Translator, data: Expression, replace: Expression) -> str:
    return f"{py.pandas(data)[0]}.fillna({py.code(replace)})"


@rule("replace")
def _replace(py: Translator, x: Expression, list: Expression, values: Expression) -> str:
    return py.code(Call.of("[<-", x, list, value=values))


@rule("revalue")
def _revalue(py: Translator, x: Expression, replace: Expression) -> str:
    return _map_values(py, x, Call.of("...", Call.of("names", replace), replace))


@rule("impute")
def _impute(py: Translator, x: Expression, fun: Expression = Constant("median")) -> str:
    """Hmisc's, with the mean or the median."""
    method = {"mean": "mean", "median": "median"}[word(fun)]
    return py.using(py.pandas(x)[0], lambda _, one: f"{one}.fillna({one}.{method}())")
