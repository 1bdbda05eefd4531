"""The calls that R recorded: those to mirrored functions, and those that read a file."""

import filecmp
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from parity.evidence.values import note
from parity.migration.emit.program import FOLDERS, LOCAL, Program, numbered, tokens_in
from parity.migration.replay import Replayed
from parity.migration.trace.recording import FileRead
from parity.migration.trace.syntax import (
    ASSIGNMENTS,
    MISFITS,
    OMITTED,
    Call,
    Constant,
    Expression,
    Node,
    Symbol,
    Untranslatable,
    calls_to,
    symbols,
    terms_of,
)
from parity.migration.translate.deliveries import file_name
from parity.migration.translate.expressions import RULES, Translator, is_literal, rule
from parity.migration.translate.literals import is_short, literal, same
from parity.migration.translate.readers import READERS, readers, with_factors
from parity.migration.translate.rules.columns import as_dict, renamed
from parity.migration.translate.stand_ins import matched, name_for, proves
from parity.migration.translate.workspace import Workspace


def _mirrored(py: Translator, call: Call) -> str:
    """Outside a block the call gets a statement of its own, which is held to R's result at once."""
    top = py.top
    if call in top.ported:
        return top.ported[call]
    recorded = [one for one in top.mirrored(call.function) if py.nested or one.statement is None]
    recorded.sort(key=lambda one: one.call.result.text != call.text)
    for done in recorded:
        given = _arguments(call, done)
        if not _could_be(done, given):
            continue
        if done.recorded is None and not py.nested:
            break
        if done.recorded is None:
            continue
        if py.nested:
            as_r = any(one.as_r for one in recorded if one.call.place == done.call.place)
            return _call_code(done, _in_block(py, done, given), as_r)
        top.ported[call] = _on_its_own(py, done, given, call)
        return top.ported[call]
    raise Untranslatable(call.function)


RULES[".mirrored"] = _mirrored


def _arguments(call: Call, done: Replayed) -> dict[str, Expression]:
    """By their names in R. A formula is recorded as the table that it chooses."""
    formals = done.call.formals
    if any(getattr(one, "function", "") == "~" for one in call.arguments) and "data" not in formals:
        formals = ["formula", "data", "subset", "na.action", "...", *formals]
    given, rest = call.matched(formals)
    given |= {name: one for name, one in rest.pairs if name}
    match given.get(formals[0]):
        case Call("~", (terms,)):
            table = given.get("data") or Call.of("data.frame", *terms_of(terms))
            rows = Call.of("subset", table, given.get("subset", OMITTED))
            chosen = rows if terms == Symbol(".") else Call.of("select", rows, *terms_of(terms))
            keeps_rows = given.get("na.action") == Symbol("na.exclude")
            given["x"] = chosen if keeps_rows else Call.of("na.omit", chosen)
    return given


def _could_be(done: Replayed, given: Mapping[str, Expression]) -> bool:
    nodes = done.call.arguments
    constants = {name: one for name, one in given.items() if isinstance(one, Constant)}
    return set(filter(None, nodes)) <= set(given) and all(
        name in nodes and nodes[name].has_data and same(one.value, nodes[name].value, 0)
        for name, one in constants.items()
    )


def _written_as(done: Replayed, name: str, given: Mapping[str, Expression]) -> Expression | None:
    """None where the value is not the script's, or is a constant that was spelt out."""
    r_name, *part = done.binding.sources.get(name, ("",))
    written = given.get(r_name)
    if written is None or isinstance(written, Constant):
        return None
    for field in part:
        written = Call.of("$", written, Symbol(field))
    return written


def _in_block(py: Translator, done: Replayed, given: Mapping[str, Expression]) -> dict[str, str]:
    codes = {}
    for name, node in done.binding.arguments.items():
        written = Symbol(".Random.seed") if name == "seed" else _written_as(done, name, given)
        codes[name] = _respelt(py, done, name, written) if written else literal(node.value)
    return codes


def _respelt(py: Translator, done: Replayed, name: str, written: Expression) -> str:
    """A variable may hold a choice that only R takes, such as `"pair"`."""
    site = (one.binding for one in py.top.calls if one.call.place == done.call.place)
    meant = {one.respelt[name]: one.arguments[name].value for one in site if name in one.respelt}
    code = done.binding.forms.get(name, "{}").format(py.code(written))
    if meant and is_literal(code):
        return literal(done.binding.arguments[name].value)
    spellings = as_dict({old: literal(new) for old, new in meant.items()})
    return f"{spellings}.get({code}, {code})" if meant else code


def _on_its_own(py: Translator, done: Replayed, given: Mapping[str, Expression], call: Call) -> str:
    top, codes, marks = py.top, {}, []
    for name, node in done.binding.arguments.items():
        written = _written_as(done, name, given)
        with suppress(*MISFITS):
            if name == "seed":
                is_alone = top.draws_alone and sum(bool(one.call.draws) for one in top.calls) == 1
                if not (is_alone and np.isscalar(node.value)):
                    written = Symbol(".Random.seed")
            code = _respelt(py, done, name, written) if written else literal(node.value)
            py.evaluate(code)
            if name == "seed" or not node.has_data or proves(top.program, code, node):
                codes[name] = code
        if name not in codes:
            codes[name], mark = _by_value(top, done, name)
            is_fixed = mark != "quoted" or (written and symbols(written))
            marks += [mark] if mark and is_fixed else []
    is_whole = isinstance(whole := top.step.code, Call) and whole.function in ASSIGNMENTS
    text = top.step.text if is_whole and call in getattr(whole, "arguments", ()) else call.text
    return _made(top, done, codes, marks, text or done.call.result.text)


def _by_value(top: Workspace, done: Replayed, name: str, guess: bool = True) -> tuple[str, str]:
    """Code for the value that R had for an argument, and the mark that the call then needs."""
    node = done.binding.arguments[name]
    if node.items:
        return f"[{', '.join(_earlier_result(top, one) for one in done.arguments[name])}]", ""
    is_saved = node.kind == "tree" and all(
        one.result is not done.arguments[name] for one in top.replayed
    )
    if not node.has_data and not is_saved:
        return _earlier_result(top, done.arguments[name]), ""
    if is_short(node.value):
        return literal(node.value), "" if name == "seed" else "quoted"
    if name == "seed":
        return top.stream_at(node.value), ""
    if guess and not is_saved and (found := matched(top.program, node, top.sources())):
        return found, "matched"
    source = node.text or "a value passed by do.call"
    if (key := f"node {id(node)}") not in top.made:
        heading = top.heading(source, done.call.place)
        ending = ".pipe(as_tree)" if is_saved else ""
        top.made[key] = top.saved(node.value, name_for(node), heading, source, ending)
    return top.made[key], ""


def _earlier_result(top: Workspace, result: object) -> str:
    """A fit, say, cannot be saved. The port has made it, unless that was inside a block."""
    earlier = next((one for one in top.replayed if one.result is result), None)
    if earlier is None:
        raise Untranslatable
    if earlier.code is None:
        statement, remarks = earlier.statement, list(earlier.remarks)
        from_values(top, [earlier])
        if statement:
            earlier.statement, earlier.remarks, earlier.token = statement, remarks, None
    return str(earlier.code)


def _made(
    top: Workspace, done: Replayed, codes: dict[str, str], marks: list[str], text: str
) -> str:
    """The statement must give R's result from the port's own values, or use R's instead."""
    program = top.program
    code = _call_code(done, codes, done.as_r)
    if not _holds(program, done, code):
        marks = [mark for mark in marks if mark == "quoted"]
        for name, node in done.binding.arguments.items():
            if node.has_data and (name == "seed" or not is_short(node.value)):
                codes[name] = _by_value(top, done, name, guess=False)[0]
        if not _holds(program, done, code := _call_code(done, codes, done.as_r)):
            raise Untranslatable
    done.remarks[:0] = [note(f"migration.remark.{mark}") for mark in sorted(set(marks))]
    subject = next(iter(tokens_in(code)), "")
    is_plain = subject and program.owners[subject].kind != "call"
    suffix = (
        f"_{program.preferred_names[subject]}"
        if is_plain and len(program.preferred_names[subject]) < 16
        else ""
    )
    comments = [top.heading(text, done.call.place), " ".join(one.text for one in done.remarks)]
    preferred = (done.procedure.noun or done.procedure.name) + suffix
    done.code = done.token = top.once(
        code, preferred, comments, **details([done]), marked=bool(marks)
    )
    done.statement = program.owners[done.token]
    return done.token


def details(calls: Sequence[Replayed]) -> dict[str, Any]:
    """Of the statement that makes these calls."""
    tolerance = max((one.recorded.tolerance for one in calls if one.recorded), default=0.0)
    reflected = any(one.reflected for one in calls)
    return {"kind": "call" if calls else "derived", "tolerance": tolerance, "reflected": reflected}


def _holds(program: Program, done: Replayed, code: str) -> bool:
    with suppress(*MISFITS):
        return done.holds(program.evaluate(code), program.allowances(code))
    return False


def _call_code(done: Replayed, codes: Mapping[str, str], as_r: bool) -> str:
    """The data go by position, and every option by name."""
    parameters = list(signature(done.procedure.python).parameters)
    data = parameters[:2] if parameters[1:2] == ["y"] else parameters[:1]
    parts = [code if name in data else f"{name}={code}" for name, code in codes.items()]
    return f"parity.{done.procedure.python.__name__}({', '.join(parts + ['as_r=True'] * as_r)})"


def from_values(top: Workspace, calls: Sequence[Replayed]) -> None:
    """Calls from one line that the script's code did not lead to. Several stay a loop."""
    if len(calls) > 2:
        with suppress(*MISFITS):
            _as_a_loop(top, calls)
            return
    for done in calls:
        with suppress(*MISFITS):
            found = {name: _by_value(top, done, name) for name in done.binding.arguments}
            codes = {name: code for name, (code, _) in found.items()}
            # An option that the script spells out has no text but its own value.
            marks = [
                mark
                for name, (_, mark) in found.items()
                if mark == "matched" or (mark and done.binding.arguments[name].text)
            ]
            _made(top, done, codes, marks, done.call.result.text)


def _as_a_loop(top: Workspace, calls: Sequence[Replayed]) -> None:
    first, program = calls[0], top.program
    heading = top.heading(first.call.result.text, first.call.place)
    codes, series = {}, {}
    for name, node in first.binding.arguments.items():
        values = [one.arguments[name] for one in calls]
        if all(one is values[0] or (node.has_data and same(one, values[0], 0)) for one in values):
            codes[name] = _by_value(top, first, name)[0]
            continue
        codes[name] = LOCAL + name
        if not node.has_data:
            series[name] = _results(top, values)
        elif all(map(is_short, values)):
            series[name] = literal(values)
        else:
            series[name] = _stacked(top, values, node, heading)
    items = ", ".join(LOCAL + name for name in series) or "_"
    source = ", ".join(series.values()) or f"range({len(calls)})"
    source = f"zip({source}, strict=True)" if len(series) > 1 else source
    code = f"[{_call_code(first, codes, first.as_r)} for {items} in {source}]"
    pairs = zip(calls, program.evaluate(code), strict=True)
    if not all(done.holds(result, program.allowances(code)) for done, result in pairs):
        raise Untranslatable
    for done in calls:
        done.remarks.insert(0, note("migration.remark.quoted"))
    comments = [heading, " ".join(one.text for one in first.remarks)]
    preferred = f"each_{first.procedure.noun or first.procedure.name}"
    token = program.assign(preferred, code, comments, **details(calls), marked=True)
    for at, done in enumerate(calls):
        done.statement, done.code = program.owners[token], f"{token}[{at}]"


def _results(top: Workspace, results: list[Any]) -> str:
    codes = [_earlier_result(top, one) for one in results]
    whole = codes[0].partition("[")[0]
    is_whole = codes == [f"{whole}[{at}]" for at in range(len(top.program.values[whole]))]
    return whole if is_whole else f"[{', '.join(codes)}]"


def _stacked(top: Workspace, values: list[Any], node: Node, heading: str) -> str:
    """All the turns' tables in one file."""
    tables = [pd.DataFrame({"value": one} if np.ndim(one) == 1 else one) for one in values]
    if not all(one.columns.equals(tables[0].columns) for one in tables):
        raise Untranslatable
    stack = pd.concat(tables, keys=range(1, len(tables) + 1), names=["(turn)", "(row)"])
    token = top.saved(stack.reset_index(), name_for(node), heading, node.text)
    part = "['value']" if np.ndim(values[0]) == 1 else ".drop(columns='(turn)').set_index('(row)')"
    return f"[_l_rows{part} for _, _l_rows in {token}.groupby('(turn)')]"


def is_typed(read: Call) -> bool:
    """Whether it reads what is typed into the script."""
    follows = read.function == "scan" and all(read.names) and "file" not in read.names
    return follows or "text" in read.names or bool(calls_to(read, "textConnection"))


@rule("scan")
def _scanned_names(py: Translator, dots: Call) -> str:
    match py.top.step.code:
        case Call("<-" | "=", (Call("names" | "colnames", (Symbol(name),)), Call("scan") as scan)):
            if is_typed(scan):
                return literal(py.top.step.sets[name].value.columns)
    if not py.top.reads:
        raise Untranslatable("scan")
    return _read(py, "scan", dots)


@rule(*READERS)
def _read(py: Translator, function: str, dots: Call) -> str:
    top = py.top
    reads = [(node, read) for node, read in top.reads if read.reader == function]
    path = next((one for name, one in dots.pairs if name in ("", "file", "path", "input")), OMITTED)
    if len(reads) > 1:
        code, given = py.both(path)
        copies = [_copied(top.program, read) for _, read in reads]
        if copies != [read.path.name for _, read in reads]:
            raise Untranslatable
        node, read = reads[copies.index(file_name(given))]
        if not is_literal(code) and py.nested:
            top.program.also_reads.update({f"{FOLDERS['DATA']}/{one}": node.text for one in copies})
            name = code if file_name(given) == given else f"Path({code}).name"
            return _reading(py, node, read, f"DATA / {name}")
    else:
        ((node, read),) = reads
    name = _copied(top.program, read)
    code = _reading(py, node, read, f"DATA / {name!r}")
    where = {"kind": "copied", "file": f"{FOLDERS['DATA']}/{name}", "source": node.text}
    return top.once(code, read.path.stem, [top.heading(node.text, node.place)], **where)


def loaded(top: Workspace, name: str, node: Node) -> str:
    """A table that `load` has read."""
    ((_, read),) = top.reads
    file = _copied(top.program, read)
    code = _reading(Translator(top), node, read, f"DATA / {file!r}", name)
    where = {"kind": "copied", "file": f"{FOLDERS['DATA']}/{file}", "source": top.step.text}
    return top.program.assign(name, code, [top.heading(top.step.text)], **where)


def _reading(py: Translator, node: Node, read: FileRead, path: str, name: str = "") -> str:
    """The plainest code that gives R's table, missing words included if any code does."""
    in_r = node.value
    nearly: list[str] = []
    if isinstance(in_r, dict) and read.reader == "read.spss":
        return f"dict({_reading(py, Node.of(pd.DataFrame(in_r)), read, path)})"
    if read.reader in ("readJPEG", "readPNG"):
        return f"read_image({path})"
    if read.reader == "scan":
        return f"np.array(({path}).read_text().split(), dtype=float)"
    if not isinstance(in_r, pd.DataFrame):
        raise Untranslatable
    partly: dict[int, str] = {}
    for code in readers(read, path, in_r, py.top.minds_blanks, name):
        # A reader may fail in its own way on a file that is not for it.
        with suppress(Exception):
            names = dict(zip(py.evaluate(code).columns, in_r.columns, strict=True))
            if all(isinstance(one, int) for one in names):
                code += f".set_axis({literal(in_r.columns)}, axis=1)"
            else:
                code = renamed(code, names)
            table = py.evaluate(code := with_factors(code, in_r))
            if same(table, in_r, py.top.program.tolerance("")):
                if np.array_equal(table.isna(), in_r.isna()):
                    return code
                nearly.insert(0, code)
            elif same(table, in_r, py.top.program.tolerance(""), words=False):
                nearly.append(code)
            elif py.top.blanking is not None and table.shape == in_r.shape:
                partly.setdefault(sum(same(table[one], in_r[one], 1e-10) for one in in_r), code)
    nearly += [partly[max(partly)]] if partly else []
    if not nearly:
        raise Untranslatable(read.reader)
    return nearly[0]


def _copied(program: Program, read: FileRead) -> str:
    folder = program.folder / FOLDERS["DATA"]
    for stem in numbered(read.path.stem):
        target = folder / f"{stem}{read.path.suffix}"
        if not target.exists():
            shutil.copyfile(read.copy, target)
        if filecmp.cmp(target, read.copy, shallow=False):
            break
    return target.name
