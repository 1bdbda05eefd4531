"""Write the JSON Schema of evidence.json: `python tools/evidence_schema.py [FILE]`."""

import json
import sys
from pathlib import Path
from typing import Any

from parity.evidence.values import Record

PUBLISHED = Path(__file__).parents[1] / "docs" / "evidence.schema.json"


def schema() -> dict[str, Any]:
    # Reading the fields' docstrings slows every import, so it is switched on only here, before
    # the models are defined.
    Record.model_config["use_attribute_docstrings"] = True
    from parity.evidence.record import Evidence

    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Evidence.model_json_schema(mode="serialization"),
        "description": "What one r-parity command computed, compared and concluded.",
    }


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else PUBLISHED
    target.write_text(json.dumps(schema(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
