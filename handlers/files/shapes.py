"""The keys of the export. Users keep their files, so a key never changes. A renamed field keeps it: see `Shape`."""

from domain.geofence import Place
from domain.habits import Habits
from domain.history import Entry
from domain.memory import (
    Attachment,
    Booking,
    Evidence,
    HearBack,
    Memory,
    Nag,
    Occurrence,
    Original,
    Party,
    Proposal,
    Tie,
    Trigger,
)
from domain.people import Person
from domain.quiet_hours import QuietHours
from domain.recurrence import Dose, Repeat
from storage.codec import Codec, Shape

EXPORTED = Codec(
    {
        Memory: Shape(
            "type text evidence id number uid status emoji people triggers urgency waiting is_meeting nag subject"
            " attribute valid_until replaced_by came_along_at attachment reader confidence open sort paused_until"
            " fulfilled_by gathers part_of proposals party done_by topic",
            unwritten="id topic",
        ),
        Party: Shape("side name who hear_back", unwritten="who"),
        HearBack: Shape("when_done unanswered_for"),
        Evidence: Shape("message_key quote said_at"),
        Tie: Shape("minutes at"),
        Nag: Shape("every limit"),
        Attachment: Shape("platform chat message_id originals"),
        Original: Shape("reference is_photo"),
        Proposal: Shape("label triggers sort"),
        Booking: Shape("key title starts_at ends_at is_all_day people"),
        Occurrence: Shape(
            "id memory_id due_at trigger_id outcome pinged_at again_at snoozed nags answered_at by",
            unwritten="id memory_id by",
        ),
        Trigger: Shape(
            "kind id next_at repeat event_at ends_at zone named implied words leaving on_day follows delay armed"
            " is_placed fired_at held_at there_at lead tie booking",
            unwritten="id",
        ),
        Repeat: Shape(
            "unit start interval times hours weekdays nth monthdays month lunar festival workdays_of lead until skipped"
            " cycle doses since_done rule"
        ),
        Dose: Shape("amount days"),
        Entry: Shape("due_at outcome answered_at by"),
        Habits: Shape("default_hour brief evening_brief twelve_hours day_first"),
        Place: Shape(
            "name points id radius origin searched_area search_at failures",
            unwritten="id origin searched_area search_at failures",
        ),
        Person: Shape("name aliases id", unwritten="id"),
        QuietHours: Shape("start end"),
    }
)
