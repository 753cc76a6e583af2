"""Buttons stay in chats, so each form that a release has sent must go on meaning the same."""

from datetime import UTC, datetime

import pytest

from domain import buttons

THEN = datetime(2027, 3, 11, 1, tzinfo=UTC)
SENT = {
    "dismiss:": buttons.Dismiss(),
    "undo:4611686018427387904": buttons.Undo(2**62),
    "list:wishes:1": buttons.ShowList("list", "wishes"),
    "page:tasks:3": buttons.ShowList("page", "tasks", 3),
    "same:7:Jon: B": buttons.SamePerson(True, 7, "Jon: B"),
    "other:7:老章": buttons.SamePerson(False, 7, "老章"),
    "forget:all:1804726800": buttons.ConfirmAll("forget", THEN),
    "done:12": buttons.AnswerPing("done", 12),
    "snooze:12:15": buttons.SnoozePing(12, 15),
    "done:m12": buttons.OnMemory("done", 12),
    "cancel:m12": buttons.OnMemory("cancel", 12),
    "forget:12": buttons.OnMemory("forget", 12),
    "history:12": buttons.OnMemory("history", 12),
    "place:12": buttons.OnMemory("place", 12),
    "move:12:1804726800": buttons.Move("move", 12, THEN),
    "pin:12:Asia/Shanghai": buttons.Pin(12, "Asia/Shanghai"),
    "pin:12:": buttons.Pin(12),
    "restore:99": buttons.Restore(99),
    "users:2": buttons.ShowUsers(2),
    "remove:7": buttons.RemoveUser(7),
    "remove:7:1804726800": buttons.RemoveUser(7, THEN),
    "link:code:0af3": buttons.SendLinkCode("0af3"),
    "link:request:99": buttons.AnswerLink(True, 99),
    "dismiss:request:99": buttons.AnswerLink(False, 99),
}


@pytest.mark.parametrize(("data", "meaning"), SENT.items())
def test_a_button_that_was_ever_sent_means_what_it_did(data, meaning):
    assert buttons.parse(data) == meaning and meaning.data == data


@pytest.mark.parametrize(
    "data", ["", "?", "done:", "done:１２", "undo:-1", "move:1:99999999999", "snooze:1", "done:1\n"]
)
def test_anything_else_is_no_button(data):
    assert buttons.parse(data) is None
