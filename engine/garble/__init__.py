"""Garble: five traders haggle over a noisy radio."""
