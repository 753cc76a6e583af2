"""Photos, albums and PDFs through the real process."""

from datetime import date, timedelta

from tests.pictures.samples import pdf, photo
from tests.support.fake_telegram import Failure
from tests.support.servers import eventually

DAY = date.today() + timedelta(days=20)
FRONT, BACK = (
    ("# Bright Smile Dental", "Please keep this card."),
    (f"Your next visit is on {DAY:%d %B %Y} at 2:30 pm.",),
)
NOTICE = ("# 停水通知", f"本小区将于{DAY.month}月{DAY.day}日上午9:00停水。")


async def test_telegram_reads_a_photo_an_album_and_a_pdf_and_shows_each_again(ocr, bot, telegram):
    bot.settings["KEPT_OCR"] = "local"
    await bot.start()
    telegram.photo(photo(FRONT), media_group_id="7")
    telegram.photo(photo(BACK), media_group_id="7", caption="remind me the day before")
    receipt = await telegram.shows("ahead of")
    assert "Bright Smile Dental" in receipt["text"] and "14:30" in receipt["text"] and len(telegram.sent) == 1

    telegram.photo(photo(NOTICE))
    telegram.press(await telegram.shows("unless you accept"), "accept")
    await telegram.shows("📅 停水通知")
    telegram.file("lease.pdf", lease := pdf(["The stopcock is under the stairs."]))
    await telegram.shows("stopcock")

    for words in ("Dental", "停水", "stopcock"):
        telegram.message(text=f"/find {words}")
    await eventually(lambda: len(telegram.sent) == 7)
    assert telegram.sent_again == [[photo(FRONT), photo(BACK)], [photo(NOTICE)], [lease]]

    telegram.failures["sendDocument"].append(Failure(400, "Bad Request: wrong file identifier"))
    telegram.message(text="/find stopcock")
    await eventually(lambda: len(telegram.sent) == 8)
    assert "stopcock" in telegram.sent[-1]["text"] and "Dental" not in bot.output


async def test_feishu_reads_a_photo_and_a_post_of_several_and_quotes_them_again(ocr, bot, feishu):
    bot.settings["KEPT_OCR"] = "local"
    await bot.start()
    notice = await feishu.message("image", {"image_key": feishu.image(photo(NOTICE))["image_key"]})
    await feishu.shows("你确认后才会提醒")
    await feishu.text("提前一天提醒我", parent_id=notice)
    assert "停水" in (await feishu.shows("提前提醒"))["text"]

    album = await feishu.message("post", {"content": [[feishu.image(photo(FRONT))], [feishu.image(photo(BACK))]]})
    await feishu.press(await feishu.shows("Bright Smile Dental"), "accept")
    assert "14:30" in (await feishu.shows("#4"))["text"]
    await feishu.text("/find Dental")
    await eventually(lambda: [each for each in feishu.sent if each.get("quotes") == album])
