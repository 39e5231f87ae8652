"""Babel: four seats invent a language."""
