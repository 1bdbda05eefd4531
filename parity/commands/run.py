"""The main job: screen a file, have R do the same, and check all that is written against R."""

from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from parity.errors import InputError, RUnavailable
from parity.evidence.environment import new_evidence
from parity.evidence.record import EVIDENCE, Evidence, parse_evidence
from parity.evidence.source import Source
from parity.evidence.validation import Delivery
from parity.progress import Progress
from parity.rbridge.installations import is_at_hand
from parity.rbridge.session import Reply, RSession
from parity.screening.files import FileScreening, screen_file
from parity.screening.settings import SETTINGS, Settings
from parity.validation.background_r import BackgroundR
from parity.validation.comparison import Case
from parity.validation.delivered.case import Delivered
from parity.validation.delivered.procedure import (
    DELIVERED,
    help_bootstrap,
    of_all_rows,
    share_bootstrap,
)
from parity.validation.engines import EngineResult, ask_r, call_r, from_python
from parity.validation.inputs import compare_inputs
from parity.validation.old_faults import predates
from parity.validation.reading_in_r import TableInR, read_in_r
from parity.validation.specs.declaration import Arguments
from parity.validation.specs.fa_parallel import FA_PARALLEL
from parity.validation.specs.project import PROJECT
from parity.validation.specs.rotation import OLDER_STEPS, SEVERAL_MINIMA
from parity.validation.stage_cases import stage_cases
from parity.validation.validation_run import ValidationRun


def screen_beside_r(
    data: Path,
    settings: Settings,
    command: str,
    stage: Path,
    progress: Progress,
    *,
    validation_run: ValidationRun,
    spec: str,
    time_limit: float,
    session: RSession | None = None,
) -> Evidence:
    """One R does the whole job from the file, and another repeats each of Python's calls.

    A third is started only to share a long bootstrap with the first.
    """
    with (
        BackgroundR(spec, validation_run, time_limit, session) as helper,
        BackgroundR(spec, validation_run, time_limit, session) as whole,
        BackgroundR(spec, validation_run, time_limit, session) as stages,
    ):
        project = _RProject(whole, helper, data, progress)
        # R starts while the file is read, but a download can wait until the file has proved usable.
        if at_hand := is_at_hand(spec):
            whole.start()
            stages.start()
        screened = screen_file(data, settings, progress, project.start if at_hand else None)
        project.start(screened.arguments, screened.source)
        stages.start(progress)
        _refuse_older_rotations(screened.screening.settings, stages)
        cases = list(stage_cases(screened))
        # The first R has made the parallel analyses by then, and need not simulate them again.
        answers = [(whole if it.procedure is FA_PARALLEL else stages).ask(it) for it in cases]
        repeated = [
            stages.thread.submit(stages.compare, *it) for it in zip(cases, answers, strict=True)
        ]
        project.finish(screened)

        screened.write_tables(stage, progress)
        screened.screening.write_recipe(stage)
        progress.step("Reading back what was written")
        parts = screened.screening.evidence_parts()
        draft = parse_evidence(new_evidence("run", command, **parts).to_json(), EVIDENCE)
        written = [file for file in sorted(stage.iterdir()) if file not in (data, stage / SETTINGS)]
        delivered = Delivered.read_back(screened.screening, draft, written)
        decisions = from_python(PROJECT, screened.seen)

        for done, compared in enumerate(repeated):
            progress.step("R repeats each stage", done, len(repeated))
            compared.result()
        progress.step("R runs the whole project")
        delivery = project.compare(decisions, delivered)
    inputs = compare_inputs(screened, project.table, validation_run.criteria)
    return validation_run.evidence(command, inputs, delivery, **parts)


def _refuse_older_rotations(settings: Settings, r: BackgroundR) -> None:
    """GPArotation before 2026 takes other steps, so R's own screening may reach another minimum."""
    asked = [settings.pca.pca_rotation, *settings.fa.rotations]
    name = next((one for one in asked if one in SEVERAL_MINIMA), None)
    release = OLDER_STEPS.package, OLDER_STEPS.changed_in
    with suppress(RUnavailable):
        if name and r.submit(lambda session: predates(session, *release)).result():
            raise InputError(
                f"The {name} rotation has several minima, and this R's GPArotation, from before "
                "2026, may end at another one. Use --r 4.5, or a rotation such as oblimin."
            )


class _RProject:
    """R's own way from the file to the results, as jobs that wait for each other on its thread."""

    def __init__(self, r: BackgroundR, helper: BackgroundR, data: Path, progress: Progress) -> None:
        self._r, self._helper, self._data, self._progress = r, helper, data, progress
        self.table: TableInR | str | None = None
        """What R read, or why it could not."""
        self._decisions: Future[EngineResult] | None = None

    def start(self, arguments: Arguments, source: Source) -> None:
        if self._decisions is None:
            self._r.start(self._progress)
            self._arguments = arguments
            self._decisions = self._r.submit(lambda session: self._decide(session, source))

    def finish(self, screened: FileScreening) -> None:
        """Only of a long table does R need anything that Python found."""
        self._more: Arguments = {}
        if screened.sample:
            whole = screened.screening
            self._more = {"settings": whole.settings, "whole": of_all_rows(whole)}
            self._r.submit(lambda r: self._share(r, {**self._arguments, **self._more}))
        self._tables = self._r.submit(
            lambda r: call_r(r, DELIVERED, {**self._arguments, **self._more})
        )

    def compare(self, decisions: EngineResult, delivered: Delivered) -> Delivery:
        reply: Reply | None = None
        with suppress(RUnavailable):
            reply = self._tables.result()
        case = Case(PROJECT, self._arguments, stage="project", python=decisions)
        self._r.compare(case, self._decisions)
        compared = self._r.compare(delivered.case({**self._arguments, **self._more}, reply))
        return delivered.delivery(reply, compared)

    def _decide(self, session: RSession, source: Source) -> EngineResult:
        ours = self._arguments["x"]
        sample = list(ours.index) if len(ours) < source.rows else None
        options = self._arguments["settings"].input
        try:
            self.table = read_in_r(session, self._data, source, ours, options, sample)
        except InputError as error:
            self.table = str(error)
        else:
            self._arguments = {**self._arguments, "x": self.table.frame}
        if sample is None:
            self._share(session, self._arguments)
        return ask_r(session, PROJECT, self._arguments)

    def _share(self, session: RSession, arguments: Arguments) -> None:
        if folder := share_bootstrap(session, arguments):
            self._helper.start()
            self._helper.submit(lambda helper: help_bootstrap(helper, folder))
