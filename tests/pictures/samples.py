"""Pictures and PDFs, made afresh."""

import io
import random
from functools import cache

from PIL import Image

from benchmarks import rendering
from tests.support.needs import unavailable

TRIP = (
    "# Oakfield Primary School",
    "Year 4 will visit the Science Museum on Friday 19 March at 8:45am.",
    "Please return the consent form by Monday 15 March.",
)
DENTIST = ("# Bright Smile Dental", "Date: 24 March 2027", "Time: 2:30 pm")
WATER = ("# 停水通知", "因管道维修，本小区将于3月16日上午9:00至下午5:00停水，请提前储水。", "物业服务中心 2027年3月9日")
_FONTS = (
    "/F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    "/F2<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
)


def _with_fonts(draw, *arguments, **options):
    if not all(any(rendering.FONTS.rglob(each)) for each in (*rendering.LATIN, *rendering.CHINESE)):
        unavailable("fonts-noto-cjk and fonts-liberation")
    return draw(*arguments, **options)


def packed(picture, kind="PNG", **options):
    picture.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


@cache
def photo(rows):
    return _with_fonts(rendering.photo, list(rows), rows[0], longest_side=800)


def screenshot(rows):
    return _with_fonts(rendering.page, list(rows), random.Random(1)).reduce(2)


def blank(size=(320, 240), mode="RGB"):
    return Image.new(mode, size, "white")


def _drawn(rows):
    """A row is a line, a heading, or a tuple of cells."""
    for number, row in enumerate(rows):
        for column, cell in enumerate(row if isinstance(row, tuple) else (row,)):
            size, text = 18 if cell.startswith("# ") else 11, cell.removeprefix("# ")
            font, coded = ("F1", text.encode()) if text.isascii() else ("F2", text.encode("utf-16-be"))
            yield f"BT /{font} {size} Tf {50 + 130 * column} {780 - 20 * number} Td <{coded.hex()}> Tj ET"


def pdf(*pages, trailer=""):
    """With text of its own. A page that is None holds only a drawing, as a scan does."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for rows in pages:
        content = "50 50 100 100 re f" if rows is None else "\n".join(_drawn(rows))
        resources = f"/Resources<</Font<<{_FONTS}>>>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {len(objects) + 1}\n{table}{end}".encode()


def locked_pdf():
    keys = f"/O<{'ab' * 32}>/U<{'cd' * 32}>"
    return pdf(DENTIST, trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<{'01' * 16}><{'01' * 16}>]")
