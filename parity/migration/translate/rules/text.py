"""Pasting, searching and replacing in text."""

import re

import numpy as np
import pandas as pd

from parity.migration.emit.program import names_in
from parity.migration.trace.syntax import FALSE, Call, Constant, Expression, Untranslatable
from parity.migration.translate.expressions import Translator, options, rule
from parity.migration.translate.literals import literal

_METHODS = {
    **dict.fromkeys(("tolower", "str_to_lower"), "lower"),
    **dict.fromkeys(("toupper", "str_to_upper"), "upper"),
    **dict.fromkeys(("trimws", "str_trim"), "strip"),
    "startsWith": "startswith",
    "endsWith": "endswith",
}


def _words(py: Translator, x: Expression) -> str:
    code, value = py.both(x)
    return f"{code if isinstance(value, pd.Index) else py.pandas(x)[0]}.str"


@rule(*_METHODS)
def _method(py: Translator, function: str, x: Expression, dots: Call) -> str:
    code, value = py.both(x)
    owner = code if isinstance(value, str) else _words(py, x)
    return f"{owner}.{_METHODS[function]}({', '.join(map(py.code, dots.arguments))})"


@rule("nchar", "str_length")
def _length(py: Translator, x: Expression) -> str:
    code, value = py.both(x)
    return f"len({code})" if isinstance(value, str) else f"{_words(py, x)}.len()"


@rule("make.names")
def _make_names(py: Translator, names: Expression, unique: Expression = FALSE) -> str:
    code = f"[make_name(_l_name) for _l_name in {py.code(names)}]"
    return f"make_unique({code})" if py.constant(unique) else code


@rule("make.unique")
def _make_unique(py: Translator, names: Expression) -> str:
    return f"make_unique({py.code(names)})"


@rule("paste", "paste0", "str_c")
def _paste(
    py: Translator,
    function: str,
    dots: Call,
    sep: Expression | None = None,
    collapse: Expression | None = None,
) -> str:
    between = py.constant(sep) if sep else " " if function == "paste" else ""
    pieces = [py.both(one) for one in dots.arguments]
    columns = [code for code, value in pieces if isinstance(value, pd.Series)]
    # A missing value is written as NA, and makes pandas keep whole numbers as fractions.
    pieces = [
        (f"as_character({code}).fillna('NA')" if isinstance(value, pd.Series) else code, value)
        for code, value in pieces
    ]
    vectors = list(dict.fromkeys(code for code, value in pieces if np.ndim(value)))
    items = dict(zip(vectors, ("_l_item", "_l_second", "_l_third"), strict=False))
    code = _formatted(py, [items.get(code, code) for code, _ in pieces], between)
    if vectors:
        source = vectors[0] if len(vectors) == 1 else f"zip({', '.join(vectors)}, strict=True)"
        code = f"[{code} for {', '.join(items.values())} in {source}]"
    if function == "str_c" and columns and not collapse:
        gaps = " | ".join(f"{one}.isna().to_numpy()" for one in columns)
        return f"pd.Series({code}, {columns[0]}.index).mask({gaps})"
    return f"{py.code(collapse)}.join({code})" if collapse and vectors else code


def _formatted(py: Translator, codes: list[str], between: str) -> str:
    """As a call to `format`, which becomes an f-string once the variables have their names."""
    texts = {one: str(py.evaluate(one)) for one in codes if not names_in(one)}
    template = _escaped(between).join(
        _escaped(texts[one]) if one in texts else "{}" for one in codes
    )
    return f"{literal(template)}.format({', '.join(one for one in codes if one not in texts)})"


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


@rule("sprintf")
def _sprintf(py: Translator, fmt: Expression, dots: Call) -> str:
    pieces = _escaped(py.constant(fmt)).split("%%")
    pieces = [re.sub(r"%(\d*\.?\d*[feg])", r"{:\1}", re.sub("%[sdi]", "{}", one)) for one in pieces]
    codes = [py.both(one) for one in dots.arguments]
    if any("%" in one for one in pieces) or any(np.ndim(value) for _, value in codes):
        raise Untranslatable
    return f"{literal('%'.join(pieces))}.format({', '.join(code for code, _ in codes)})"


def _pattern(py: Translator, pattern: Expression) -> str:
    """Python has no POSIX classes, such as `[:digit:]`."""
    code, value = py.both(pattern)
    if "[:" not in value:
        return code
    text = py.constant(pattern).replace("[:digit:]", "0-9").replace("[:space:]", r"\s")
    if "[:" in text:
        raise Untranslatable
    return literal(text)


@rule("grepl")
def _grepl(
    py: Translator,
    pattern: Expression,
    x: Expression,
    ignore_case: Expression = FALSE,
    fixed: Expression = FALSE,
) -> str:
    how = options(
        case="False" if py.constant(ignore_case) else None,
        regex="False" if py.constant(fixed) else None,
    )
    return f"{_words(py, x)}.contains({_pattern(py, pattern)}{how})"


@rule("grep")
def _grep(
    py: Translator, pattern: Expression, x: Expression, dots: Call, value: Expression = FALSE
) -> str:
    found = Call("grepl", (pattern, x, *dots.arguments), ("", "", *dots.names))
    return py.code(Call.of("[", x, found) if py.constant(value) else Call.of("which", found))


@rule("str_detect")
def _detect(py: Translator, string: Expression, pattern: Expression) -> str:
    return _grepl(py, pattern, string)


@rule("sub", "gsub")
def _sub(
    py: Translator,
    function: str,
    pattern: Expression,
    replacement: Expression,
    x: Expression,
    fixed: Expression = FALSE,
) -> str:
    how = options(
        n="1" if function == "sub" else None, regex=None if py.constant(fixed) else "True"
    )
    return f"{_words(py, x)}.replace({_pattern(py, pattern)}, {py.code(replacement)}{how})"


@rule("str_replace", "str_replace_all", "str_remove", "str_remove_all")
def _replace(
    py: Translator,
    function: str,
    string: Expression,
    pattern: Expression,
    replacement: Expression = Constant(""),
) -> str:
    if isinstance(pattern, Call) and pattern.function == "c" and all(pattern.names):
        patterns = py.code(Call("list", pattern.arguments, pattern.names))
        return f"{_words(py, string)}.replace({patterns}, regex=True)"
    return _sub(py, "gsub" if function.endswith("all") else "sub", pattern, replacement, string)


@rule("str_extract")
def _extract(py: Translator, string: Expression, pattern: Expression) -> str:
    return f"{_words(py, string)}.extract({literal(f'({py.constant(pattern)})')})[0]"


@rule("substr", "substring", "str_sub")
def _part(py: Translator, x: Expression, start: Expression, stop: Expression) -> str:
    return f"{_words(py, x)}[{py.whole(start, -1)}:{py.whole(stop)}]"
