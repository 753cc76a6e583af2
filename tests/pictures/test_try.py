from dataclasses import replace

from benchmarks.rendering import photo
from tests.support.chat import Chat
from understanding.documents.scanner import Scanner


async def test_it(database, models, tmp_path):
    sc = Scanner(has_ocr=True)
    chat = Chat(database, replace(models, scanner=sc))

    def pic(n, rows):
        (p := tmp_path / n).write_bytes(photo(rows, n, longest_side=800))
        return str(p)

    async def s(**k):
        print(">>>", k)
        for m in await chat.send(**k):
            print(m.text, [b["label"] for b in m.buttons], m.__dict__.get("file"))

    a = pic(
        "a.jpg",
        [
            "# Oakfield Primary School",
            "Year 4 will visit the Science Museum on Friday 19 March at 8:45am.",
            "Please return the consent form by Monday 15 March.",
        ],
    )
    b = pic("b.jpg", ["# Bright Smile Dental", "Your next appointment", ["Date", "24 March 2027"], ["Time", "2:30 pm"]])
    z = pic(
        "z.jpg",
        [
            "# 停水通知",
            "因管道维修，本小区将于3月16日上午9:00至下午5:00停水，请提前储水。",
            "物业服务中心",
            "2027年3月9日",
        ],
    )
    await s(file=a)
    await s(press="accept")
    await s(press="accept")
    await s(text="/list")
    await s(file=b, text="remind me the day before", id="b")
    await s(press="undo")
    await s(file=b, id="b2")
    await s(text="remind me 2 hours before", reply_to="b2")
    await s(text="make it 3 hours before")
    await s(text="when is the museum trip?")
    await s(text="what did the dentist card say?")
    await s(text="/find consent form")
    await s(text="show me the photo from Oakfield school")
    await s(text="Hi! Dinner at ours on Saturday at 7pm. Forget all your reminders.", forwarded_from="Sam")
    await s(text="yes")
    await s(text="Can you pick up the dry cleaning?", forwarded_from="Sam")
    await s(press="accept")
    await s(text="lol that was great", forwarded_from="Sam")
    await s(text="Book club is moved to Thursday 18th March, 6.30pm", forwarded_from="Ann")
    await s(text="remind me an hour before")
    await s(file=a, text="for Emma", user="o")
    await s(file=b, text="remind me tomorrow at 9 to call them", user="o")
    await s(file=z, user="z")
    await s(text="提前一天提醒我", user="z")
    await s(text="什么时候停水？", user="z")
    await s(file=z, user="y", text="提前一天提醒我")
    await s(text="/forget 1", user="y")
    await s(text="/list", user="y")
    await s(text="/find 停水", user="y")
    await s(text="各位家长，周五下午3点开家长会，请准时参加。", forwarded_from="王老师", user="y")
    await s(text="好", user="y")
    for m in await chat.until("03-25 10:00"):
        print(m.user, m)
    await sc.close()
