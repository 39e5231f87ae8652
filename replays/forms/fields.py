from collections.abc import Callable
from typing import Any

from django import forms


def ranged(
    field: Callable[..., forms.IntegerField], label: str, low: float, high: float, **options: Any
) -> forms.IntegerField:
    """A number field whose every error says what it accepts."""
    number = "a whole number" if field is forms.IntegerField else "a number"
    accepts = f"{label} must be {number} from {low:,} to {high:,}."
    errors = dict.fromkeys(["required", "invalid", "min_value", "max_value"], accepts)
    return field(label=label, min_value=low, max_value=high, error_messages=errors, **options)
