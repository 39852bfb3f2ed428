"""fonts.py NotoSansCJK-Regular.ttc: rebuild the two fonts that sheets are set in. Needs fonttools and brotli.

One is Noto Sans CJK SC, cut down to GB 2312 and Big5 and renamed; the other is Verovio's Leipzig as TrueType.
"""

import base64
import io
import re
import sys
from importlib.resources import files
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTCollection, TTFont

FONTS = Path("gagast/scores/exporters/fonts")


def main() -> None:
    font = next(f for f in TTCollection(sys.argv[1]).fonts if f["name"].getDebugName(1) == "Noto Sans CJK SC")
    codes = [bytes([row, cell]) for row in range(0xA1, 0xFA) for cell in range(0x40, 0xFF)]
    text = "".join(code.decode(name, "ignore") for name in ("gb2312", "big5") for code in codes)
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=[], name_IDs=[0, 1, 2, 4, 6, 13, 14]))
    subsetter.populate(text=text + "祢祂裏着〇♭♯♮", unicodes=range(0x20, 0x250))
    subsetter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 4, 6):
            record.string = "GagastSans" if record.nameID == 6 else "Gagast Sans"
    FONTS.mkdir(exist_ok=True)
    font.save(FONTS / "GagastSans.otf")

    packed = re.findall(r"base64,([\w+/=]+)", (files("verovio") / "data/Leipzig.css").read_text())[0]
    leipzig = TTFont(io.BytesIO(base64.b64decode(packed)))
    leipzig.flavor = None
    leipzig.save(FONTS / "Leipzig.ttf")


if __name__ == "__main__":
    main()
