"""Generated code as ruff would have it."""

import ast
import io
import subprocess
import textwrap
import tokenize
from pathlib import Path

from ruff import find_ruff_bin  # type: ignore[import-untyped]

WIDTH = 88
# Unused imports and variables, the order of imports, and `format` where an f-string would do.
_FIXES = (
    "F401,F841,I001,UP032,UP034,PIE790,PIE800,PIE808,C4,SIM102,SIM114,SIM118,SIM201,PLR1711,RET501,"
    "RUF015"
)
_LAMBDAS = "# Each lambda in a loop is called at once.\n# ruff: noqa: B023"
_MIN_FILLED = 8


def comment(text: str, indent: str = "") -> list[str]:
    """Nothing in the text can end the comment."""
    plain = "".join(letter if letter.isprintable() else " " for letter in text)
    first, rest = f"{indent}# ", f"{indent}#   "
    return textwrap.wrap(
        plain, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def double_quoted(line: str) -> str:
    """One line as the port spells it, for the report."""
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(line).readline))):
        if token.type == tokenize.STRING and '"' not in token.string:
            line = f'{line[: token.start[1]]}"{token.string[1:-1]}"{line[token.end[1] :]}'
    return line


def formatted(code: str, folder: Path) -> str:
    """`folder` is where it will be, which decides what counts as a third party's import."""
    code = _ruff(_pruned(code), folder, "check", "--fix-only", "--unsafe-fixes", "--select", _FIXES)
    if _ruff(code, folder, "check", "--exit-zero", "--select", "B023"):
        code = code.replace('"""\n\n', f'"""\n\n{_LAMBDAS}\n\n', 1)
    return _filled(_ruff(code, folder, "format"))


def _ruff(code: str, folder: Path, *command: str) -> str:
    settings = ["--isolated", "--no-cache", "--quiet", "--target-version", "py311", "-"]
    arguments = [find_ruff_bin(), *command, *settings]
    done = subprocess.run(
        arguments, input=code.encode(), cwd=folder, capture_output=True, check=True
    )
    return done.stdout.decode()


def _pruned(code: str) -> str:
    """Without the local variables that nothing reads, unless setting them does something."""
    tree = ast.parse(code)
    functions = [one for one in tree.body if isinstance(one, ast.FunctionDef)]
    active = {"parity", "rng", *(one.name for one in functions)}
    for function in functions:
        names = [one for one in ast.walk(function) if isinstance(one, ast.Name)]
        read = {one.id for one in names if isinstance(one.ctx, ast.Load)}
        for statement in ast.walk(function):
            match statement:
                case ast.Assign([ast.Name(name)], value) if name not in read:
                    if not any(getattr(one, "id", "") in active for one in ast.walk(value)):
                        lines = code.split("\n")
                        lines[statement.lineno - 1] = " " * statement.col_offset + "pass"
                        return _pruned("\n".join(lines))
    return code


def _filled(code: str) -> str:
    """A formatter gives each number or name of a long list a line of its own."""
    lines = code.split("\n")
    simple = [one for one in ast.walk(ast.parse(code)) if isinstance(one, ast.Assign | ast.Expr)]
    for statement in sorted(simple, key=lambda one: -one.lineno):
        lists = [one for one in ast.walk(statement) if isinstance(one, ast.List) and _is_tall(one)]
        if lists and statement.end_lineno:
            lines[statement.end_lineno - 1] += "  # fmt: skip"
        for items in sorted((one.elts for one in lists), key=lambda one: -one[0].lineno):
            start, end = items[0].lineno - 1, items[-1].lineno
            rows = [lines[start]]
            for line in lines[start + 1 : end]:
                if len(rows[-1]) + len(line.strip()) < WIDTH:
                    rows[-1] += f" {line.strip()}"
                else:
                    rows.append(line)
            lines[start:end] = rows
    return "\n".join(lines)


def _is_tall(items: ast.List) -> bool:
    plain = all(isinstance(one, ast.Constant | ast.UnaryOp | ast.Attribute) for one in items.elts)
    lines = {one.lineno for one in items.elts}
    return plain and len(lines) == len(items.elts) >= _MIN_FILLED
