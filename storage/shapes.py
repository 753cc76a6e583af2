"""The keys of the JSON columns. Rows hold them for good, so a key never changes.

A new field takes a key here, and a default for the rows that lack it. A renamed field keeps its key: see `Shape`.
"""

from domain.bookings import Feed
from domain.companions import Companion
from domain.geofence import Fix, Place, Watched, Whereabouts
from domain.habits import Habits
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
from domain.messages import Button, Document, Incoming, InRoom, Location, Member, Outgoing, Quoted, Upload, Voice
from domain.people import Person
from domain.quiet_hours import QuietHours
from domain.recurrence import Dose, Repeat
from domain.user import Address, Dialogue, LinkRequest, Question, Room, User
from storage.codec import Codec, Shape

SHAPES: dict[type, Shape] = {
    # users.detail
    User: Shape(
        "id zone_name address zone_chosen language language_fixed traditional quiet is_owner is_private dialogue"
        " whereabouts sharing_until places_version last_number model_day model_reads revision linked_revision erasures"
        " knows_reader_is_coming joined_at standing holder owned_through link_request watched"
        " habits brief_at knows_of_brief knows_day_first awaits_zone linked_up_to name room"
    ),
    Room: Shape("adder title"),
    Habits: Shape("default_hour brief evening_brief twelve_hours day_first"),
    LinkRequest: Shape("token address sender expires_at"),
    Watched: Shape("keys sent_at"),
    Address: Shape("platform chat"),
    QuietHours: Shape("start end"),
    Dialogue: Shape("focus focus_at pinged pinged_at question"),
    Question: Shape("about asked_at memory_ids presses file choices"),
    Whereabouts: Shape("fix inside pin is_live live_zone share told told_at"),
    Fix: Shape("point at accuracy"),
    # memories.detail and triggers.detail; undo.change holds a memory whole
    Memory: Shape(
        "type text evidence id number uid status emoji people triggers urgency waiting is_meeting nag subject attribute"
        " valid_until replaced_by came_along_at attachment reader confidence open sort paused_until"
        " fulfilled_by gathers part_of proposals party done_by topic"
    ),
    Party: Shape("side name who hear_back"),
    HearBack: Shape("when_done unanswered_for"),
    Evidence: Shape("message_key quote said_at"),
    Tie: Shape("minutes at"),
    Nag: Shape("every limit"),
    Attachment: Shape("platform chat message_id originals"),
    Original: Shape("reference is_photo"),
    Proposal: Shape("label triggers sort"),
    Booking: Shape("key title starts_at ends_at is_all_day people"),
    Occurrence: Shape("id memory_id due_at trigger_id outcome pinged_at again_at snoozed nags answered_at by"),
    Trigger: Shape(
        "kind id next_at repeat event_at ends_at zone named implied words leaving on_day follows delay armed is_placed"
        " fired_at held_at there_at lead tie booking"
    ),
    Repeat: Shape(
        "unit start interval times hours weekdays nth monthdays month lunar festival workdays_of lead until skipped"
        " cycle doses since_done rule"
    ),
    Dose: Shape("amount days"),
    # places.detail and people.detail
    Place: Shape("name points id radius origin searched_area search_at failures"),
    Person: Shape("name aliases id"),
    # companions.detail
    Companion: Shape("who name id handle aliases dialogue steps sent_on sent"),
    # feeds.detail
    Feed: Shape("url name id fetch_at digest failures bookings"),
    # inbox.event
    Incoming: Shape(
        "address sender message_id sent_at event_id locale text voice file location contact has_attachment"
        " caption_of forwarded_from reply_to edited recalled press blocked photos album name handle room"
    ),
    InRoom: Shape("title topic mentions quoted is_addressed was"),
    Member: Shape("sender name handle"),
    Quoted: Shape("by text uploads"),
    Voice: Shape("reference seconds size"),
    Upload: Shape("reference name size is_photo"),
    Location: Shape("lat lon accuracy title live live_until ended crossed is_leaving"),
    # outbox.reply
    Outgoing: Shape(
        "text buttons file is_digest is_ping silent replaces reply_to cause memory_ids related_ids is_brief originals"
        " topic mentions leaves"
    ),
    Button: Shape("action label argument"),
    Document: Shape("name text is_packed"),
}

STORED = Codec(SHAPES)
dump, parse = STORED.dump, STORED.parse
