"""Turns SVG into PNG in a process of its own.

resvg holds the interpreter's lock while it paints, so on a thread it would stall every socket.
"""

import subprocess
import sys
from pathlib import Path

SYSTEM_FONTS_TOO = "all"


def paint(svg: str, fonts: Path, *, system_fonts: bool) -> bytes:
    command = [sys.executable, "-P", __file__, str(fonts), SYSTEM_FONTS_TOO * system_fonts]
    return subprocess.check_output(command, input=svg.encode(), timeout=60)


if __name__ == "__main__":
    import resvg_py

    png = resvg_py.svg_to_bytes(
        sys.stdin.buffer.read().decode(),
        font_files=sorted(map(str, Path(sys.argv[1]).rglob("*.ttf"))),
        skip_system_fonts=sys.argv[2] != SYSTEM_FONTS_TOO,
    )
    sys.stdout.buffer.write(png)
