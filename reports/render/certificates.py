"""A certificate as JSON that a person can read: one cell to a line."""

import json
from collections.abc import Mapping


def certificate_text(certificate: Mapping[str, object]) -> str:
    entries = (f"  {json.dumps(key)}: {_value(value)}" for key, value in certificate.items())
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _value(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(f"    {json.dumps(entry)}" for entry in value) + "\n  ]"
    return json.dumps(value)
