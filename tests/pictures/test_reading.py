"""From a file to its text, or to the reason why there is none."""

import asyncio

import pytest

from tests.pictures.samples import DENTIST, TRIP, WATER, blank, locked_pdf, packed, pdf, photo, screenshot
from tests.support.servers import eventually
from understanding.documents import scanner as scanning


async def test_ocr_reads_a_photo_a_turned_screenshot_and_a_scan(ocr, scanner, send):
    scanner.has_ocr = True
    assert "Tue 16 Mar, 09:00" in (await send(photo(WATER), name="notice.jpg")).text
    assert (
        "Bright Smile Dental · Wed 24 Mar, 14:30"
        in (await send(packed(screenshot(DENTIST).rotate(90, expand=True)))).text
    )
    assert (await send(packed(screenshot(TRIP), "PDF"))).actions.count("accept") == 2
    for nothing in (blank(), blank((3, 900)), blank((1, 1))):
        assert "found no text" in (await send(packed(nothing))).text


async def test_a_pdf_keeps_its_columns_and_its_wrapped_sentences(send):
    rows = [
        "# Harbour Clinic",
        ("Date", "Time", "Service"),
        ("12 Apr 2027", "08:20", "Lab test"),
        "Your insurance form must be handed in at the front desk of the clinic, in person, by Friday 9",
        "April at the latest.",
    ]
    offer = await send(pdf(rows))
    assert "Lab test · Mon 12 Apr, 08:20" in offer.text
    assert "Your insurance form must" in offer.text and "due Fri 9 Apr" in offer.text


async def test_a_long_pdf_is_kept_in_parts_that_answer_alone(chat, send):
    pages = [[f"Clause {page}.{line}: the tenant keeps the garden tidy." for line in range(25)] for page in range(3)]
    assert "kept in 3 notes" in (await send(pdf(*pages, ["The stopcock is under the stairs."]))).text
    assert "Clause 0.0" not in (await chat.say("/find stopcock")).texts[0]


async def test_what_cannot_be_read_says_why_and_keeps_nothing(chat, send):
    for data, why in [
        (packed(blank((8000, 7000), "1")), "50 megapixels"),
        (bytes(21 * 2**20), "20 MiB"),
        (pdf(*[DENTIST] * 31), "30 pages"),
        (pdf(*[None] * 11), "10 may be scans"),
        (locked_pdf(), "password"),
        (b"not a picture", "couldn't open"),
        (pdf(DENTIST)[:200], "couldn't open"),
        (pdf([]), "found no text"),
        (packed(blank()), "kept doctor"),
    ]:
        assert why in (await send(data)).text
    assert await chat.stored() == []


async def test_with_no_ocr_a_caption_still_counts_and_scanned_pages_are_owned_up_to(send):
    assert (await send(packed(blank()), "collect the suit tomorrow at 9")).next == "03-11 09:00"
    assert "your words alone" in (await send(b"not a picture", "collect the coat tomorrow at 9")).text
    offer = await send(pdf(DENTIST, None))
    assert "could not read: 1" in offer.text and "accept" in offer.actions


async def test_the_worker_starts_on_first_use_and_is_let_go_when_idle(scanner, monkeypatch):
    monkeypatch.setattr(scanning, "IDLE_SECONDS", 0.05)
    for _ in range(2):
        assert not scanner.is_loaded
        assert "Dental" in (await scanner.read(pdf(DENTIST))).text and scanner.is_loaded
        await eventually(lambda: not scanner.is_loaded)


async def test_a_read_that_is_given_up_leaves_no_answer_for_the_next(scanner, monkeypatch):
    first = asyncio.create_task(scanner.read(pdf(TRIP)))
    async with asyncio.timeout(30):
        while not scanner.is_loaded:  # noqa: ASYNC110
            await asyncio.sleep(0)
    first.cancel()
    assert "Dental" in (await scanner.read(pdf(DENTIST))).text
    with monkeypatch.context() as patch, pytest.raises(scanning.Unreadable, match="picture_too_slow"):
        patch.setattr(scanning, "LONGEST_SECONDS", 0)
        await scanner.read(pdf(TRIP))
    assert "Dental" in (await scanner.read(pdf(DENTIST))).text
