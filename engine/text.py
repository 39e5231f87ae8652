from collections.abc import Iterable


def clip(text: str, limit: int) -> str:
    """Leave `text` alone if it fits in `limit` code points; otherwise end it with an ellipsis."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can spell but no page or database can hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def counted(count: int, noun: str, plural: str = "") -> str:
    """'1 round', '3 rounds'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """'a', 'a and b', 'a, b and c'."""
    *most, last = items
    return f"{', '.join(most)} {conjunction} {last}" if most else last
