"""Small files in the forms that other apps write, and when what they hold would ring."""

import io
import json
import zipfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from handlers.files.apps.items import Clock, Item, Why
from handlers.files.contents import contents_of
from tests.files.foretelling import firings

ZONE = ZoneInfo("Asia/Shanghai")
CLOCK = Clock(datetime(2027, 3, 10, 10, tzinfo=ZONE), ZONE)  # the chat's: a Wednesday

TODOIST = """\
TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,DATE,TIMEZONE,DEADLINE,REMINDER_TYPE,REMINDER_OFFSET,REMINDER_DATE
meta,view_style=list,,,,,,,,,
task,Move house,,1,1,2027-03-13,,,,,
task,"Book the van, a big one",ask for a ramp,4,2,Mar 11 14:00,Asia/Shanghai,,,,
reminder,,,,,,,,relative,30,
task,打包书房,,4,3,,,,,,
,,,,,,,,,,
section,Chores,,,,,,,,,
task,Put the bins out,,4,1,every fri at 7pm,Asia/Shanghai,,,,
note,the green one too,,,,,,,,,
task,Return the ladder,,4,1,Mar 1,,,,,
"""
TICKTICK = """\
"Date: 2027-03-09+0000"
"Status:
0 Normal"
List Name,Title,Kind,Content,Start Date,Reminder,Repeat,Status,Timezone,Is All Day,taskId,parentId
家里,交房租,TEXT,,2027-01-11T16:00:00+0000,P0DT8H0M0S,RRULE:FREQ=MONTHLY;BYMONTHDAY=12,0,Asia/Shanghai,true,1,
家里,Pack,CHECKLIST,"▫tent
▪stove",2027-03-11T10:30:00+0000,"-PT1H,PT0S",,0,Asia/Shanghai,false,2,
家里,Buy gas,TEXT,,,,,0,,,3,2
家里,Fix the tap,TEXT,,2027-03-11T02:00:00+0000,,,2,Asia/Shanghai,false,4,
Notes,Router,NOTE,it is behind the sofa,,,,0,,,5,
"""
TODO_TXT = """\
(A) Send the form +school due:2027-03-11
x 2027-03-01 Pay for the trip +school due:2027-03-12
Water the fern due:2027-03-05 rec:+1w
Oil the gate @garden
"""
MARKDOWN = """\
# Party
- [ ] Order the cake 📅 2027-03-12
  - [ ] pick a flavour
  - [x] ask about nuts
- [ ] Sweep the yard 🔁 every week on Saturday 📅 2027-03-13
- [-] Hire a clown 📅 2027-03-11

# Hall
The key is with Ida.
"""
TASKS = {
    "kind": "tasks#taskLists",
    "items": [
        {
            "title": "Errands",
            "recurrences": [
                {
                    "id": "r",
                    "title": "Swim",
                    "schedule": {
                        "first_instance_date": "2027-03-04T00:00:00Z",
                        "interval": {"weekly": {"day_of_week": ["THURSDAY"]}, "interval_multiplier": 1},
                    },
                }
            ],
            "items": [
                {"id": "a", "title": "Renew the permit", "due": "2027-03-12T00:00:00.000Z"},
                {"id": "b", "title": "Find the old one", "parent": "a"},
                {"id": "c", "title": "Post the card", "due": "2027-03-11T00:00:00.000Z", "status": "completed"},
                {"id": "d", "title": "Ring the vet", "due": "soon"},
                {
                    "id": "e",
                    "title": "Swim",
                    "task_recurrence_id": "r",
                    "status": "completed",
                    "scheduled_time": [{"current": True, "start": "2027-03-04T10:00:00Z"}],
                },
            ],
        }
    ],
}


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *parts, "END:VCALENDAR", ""])


def component(kind, *lines):
    return "\r\n".join([f"BEGIN:{kind}", *lines, f"END:{kind}"])


def event(title, *lines, uid=None, kind="VEVENT"):
    return component(kind, f"UID:{uid or title}", f"SUMMARY:{title}", *lines)


def alarm(trigger):
    return component("VALARM", "ACTION:DISPLAY", f"TRIGGER{trigger}")


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return packed.getvalue()


def read(name, content):
    return contents_of(name, content.encode() if isinstance(content, str) else content, CLOCK)


def items(found):
    return {each.text: each for each in found if isinstance(each, Item)}


def left_out(found):
    return sorted(each for each in found if isinstance(each, Why))


def rings(times, days=10):
    moments = (at for trigger in times.triggers for at in firings(trigger, CLOCK, timedelta(days=days)))
    return [f"{at.astimezone(ZONE):%m-%d %H:%M}" for at in sorted(moments)]
