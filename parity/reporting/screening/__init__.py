"""What the screening report's templates are filled with."""

from parity.evidence.record import Evidence
from parity.reporting.figures import Figures
from parity.reporting.methods import settings, versions
from parity.reporting.screening.confirmation import confirmation, deviations
from parity.reporting.screening.matrices import triangle
from parity.reporting.screening.model_findings import ModelFindings
from parity.reporting.screening.model_tables import ModelTables
from parity.reporting.screening.pictures import Pictures
from parity.reporting.screening.scales import Scales
from parity.reporting.screening.selection_findings import SelectionFindings
from parity.reporting.screening.selection_tables import SelectionTables
from parity.reporting.screening.view import View
from parity.reporting.screening.write_up import WriteUp
from parity.reporting.words import Words


def context(evidence: Evidence, words: Words, figures: Figures) -> dict[str, object]:
    record = evidence.screening
    if record is None:
        raise ValueError("This evidence holds no screening.")
    view, delivery = View(record, words), evidence.validation and evidence.validation.delivery
    return {
        "s": record,
        "view": view,
        "say": view.say,
        "selection": SelectionFindings(record, words),
        "models": ModelFindings(record, words),
        "pictures": Pictures(record, words, figures.svg),
        "selection_tables": SelectionTables(record, words),
        "model_tables": ModelTables(record, words),
        "scales": Scales(record, words),
        "write_up": WriteUp(record, words).methods(evidence) if record.questionnaire else "",
        "triangle": triangle,
        "settings": settings(evidence),
        "versions": versions(evidence),
        "confirmation": confirmation(evidence.validation, view),
        "unchecked": [words(one.note) for one in delivery.unchecked] if delivery else [],
        "deviations": deviations(evidence, words),
    }
