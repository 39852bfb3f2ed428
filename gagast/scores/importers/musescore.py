"""MuseScore's own files, converted by MuseScore."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from gagast.errors import GagastError

_PROGRAMS = (
    *("mscore", "musescore", "mscore4portable", "MuseScore4", "mscore3", "musescore3", "MuseScore3"),
    "/Applications/MuseScore 4.app/Contents/MacOS/mscore",
    r"C:\Program Files\MuseScore 4\bin\MuseScore4.exe",
)
_BY_HAND = "open it in MuseScore and choose File > Export > MusicXML"


def convert(content: bytes, name: str) -> bytes:
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        raise GagastError(f"{name} is a MuseScore file, and MuseScore is not installed here; {_BY_HAND}.")
    environment = ({"QT_QPA_PLATFORM": "offscreen"} if sys.platform == "linux" else {}) | dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, f"score{Path(name).suffix.lower()}"), Path(folder, "score.musicxml")
        source.write_bytes(content)
        try:
            subprocess.run(
                [program, "-o", result, source], env=environment, capture_output=True, timeout=300, check=True
            )
            return result.read_bytes()
        except (subprocess.SubprocessError, OSError):
            raise GagastError(
                f"The MuseScore here cannot convert {name}, which may be from a newer one; {_BY_HAND}."
            ) from None
