"""A value of everything that is stored, with no field at its default."""

from datetime import UTC, date, datetime, time, timedelta

from domain.geofence import Fix, Origin, Place, Point, Whereabouts
from domain.memory import (
    Attachment,
    Evidence,
    Memory,
    MemoryType,
    Nag,
    Occurrence,
    Outcome,
    Status,
    Trigger,
    TriggerKind,
    Urgency,
)
from domain.messages import Button, Document, Incoming, Location, Outgoing, Upload, Voice
from domain.people import Person
from domain.quiet_hours import QuietHours
from domain.recurrence import Repeat, Unit
from domain.user import Address, Asked, Dialogue, Language, Question, User
from storage.undo import Change

AT, DAY, POINT = datetime(2027, 3, 10, 2, tzinfo=UTC), date(2027, 3, 10), Point(lat=31.2, lon=121.4)
ADDRESS, QUIET = Address(platform="telegram", chat="1"), QuietHours(time(22), time(7))
REPEAT = Repeat(
    unit=Unit.MONTH,
    start=datetime(2027, 3, 9),
    interval=2,
    times=(time(9),),
    hours=(time(9), time(17)),
    weekdays=(1,),
    nth=-1,
    monthdays=(12,),
    month=8,
    lunar=True,
    festival="spring",
    workdays_of="CN",
    lead=timedelta(days=1),
    until=datetime(2028, 1, 1),
    skipped=(DAY,),
)
TRIGGER = Trigger(
    kind=TriggerKind.LOCATION,
    id=3,
    next_at=AT,
    repeat=REPEAT,
    event_at=AT,
    ends_at=AT,
    zone="UTC",
    named=True,
    implied=True,
    words="家",
    leaving=True,
    on_day=DAY,
    follows=5,
    delay=timedelta(hours=1),
    armed=False,
    is_placed=True,
    fired_at=AT,
    held_at=AT,
    there_at=AT,
)
OCCURRENCE = Occurrence(
    id=4, memory_id=5, due_at=AT, trigger_id=3, outcome=Outcome.DONE, pinged_at=AT, again_at=AT, snoozed=True, nags=1
)
MEMORY = Memory(
    type=MemoryType.ACTION,
    text="浇花",
    evidence=(Evidence(message_key="k", quote="到家浇花", said_at=AT),),
    id=5,
    number=6,
    uid="u",
    status=Status.DORMANT,
    emoji="🪴",
    people=("Ida",),
    triggers=(TRIGGER,),
    urgency=Urgency.NO_RUSH,
    waiting=True,
    is_meeting=True,
    nag=Nag(every=timedelta(minutes=5), limit=2),
    subject="s",
    attribute="a",
    valid_until=AT,
    replaced_by=5,
    came_along_at=AT,
    attachment=Attachment(platform="telegram", chat="1", message_id="7"),
    reader="built-in",
    confidence=0.5,
    open=OCCURRENCE,
)
PLACE = Place(
    name="home", points=(POINT,), id=8, radius=50, origin=Origin.KIND, searched_area=POINT, search_at=AT, failures=1
)
PERSON = Person(name="老张", aliases=("张伟",), id=9)
FIX = Fix(point=POINT, at=AT, accuracy=5.0)
QUESTION = Question(about=Asked.WHICH, asked_at=AT, memory_ids=(5,), presses=("done:m5",), file="f")
USER = User(
    id=1,
    zone_name="UTC",
    address=ADDRESS,
    zone_chosen=True,
    language=Language.CHINESE,
    language_fixed=True,
    traditional=True,
    quiet=QUIET,
    is_owner=True,
    is_private=True,
    dialogue=Dialogue(focus=(5,), focus_at=AT, pinged=(5,), pinged_at=AT, question=QUESTION),
    whereabouts=Whereabouts(fix=FIX, inside=frozenset({8}), pin=FIX, is_live=True, live_zone="UTC"),
    sharing_until=AT,
    places_version=1,
    last_number=6,
    model_day=DAY,
    model_reads=2,
    revision=3,
    linked_revision=2,
    erasures=1,
)
INCOMING = Incoming(
    address=ADDRESS,
    sender="1",
    message_id="7",
    sent_at=AT,
    event_id="e",
    locale="en",
    text="hi",
    voice=Voice(reference="v", seconds=1.5, size=10),
    file=Upload(reference="f", name="a.txt", size=10),
    location=Location(lat=31.2, lon=121.4, accuracy=5.0, title="t", live=True, live_until=AT, ended=True),
    contact="Ida",
    has_attachment=True,
    forwarded_from="Ida",
    reply_to="6",
    edited=True,
    recalled=True,
    press="done:4",
    blocked=False,
)
OUTGOING = Outgoing(
    text="hi",
    buttons=((Button("done", "Done", "4"),),),
    file=Document(name="a.txt", text="a"),
    is_digest=True,
    is_ping=True,
    silent=True,
    replaces="5",
    reply_to="6",
    cause="7",
    memory_ids=(5,),
    related_ids=(6,),
)
CHANGE = Change(
    before=MEMORY,
    after=MEMORY,
    zone_before="UTC",
    quiet_before=QUIET,
    place_before=PLACE,
    place_after=PLACE,
    imported=(5,),
)
