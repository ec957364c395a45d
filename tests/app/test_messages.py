import json
from zoneinfo import ZoneInfo

import pytest

from sensorsift.app.workflows.feeding import settle_kinds, store_messages
from sensorsift.store.files.options import ReadOptions

TIME = "2024-05-06T12:00:00Z"


def send(workspace, *messages):
    sent = [("plant/T", own if isinstance(own, bytes) else json.dumps(own).encode()) for own in messages]
    return store_messages(workspace.snapshot(), sent, ReadOptions(ZoneInfo("Europe/Berlin")), "test")


@pytest.mark.parametrize(
    ("message", "line"),
    [
        ({"sensor": "A", "time": TIME, "value": 1.5}, f"{TIME},A,1.5,good"),
        ({"Tag": "A", "Timestamp": 1714996800000, "Value": "1.5", "Quality": 64}, f"{TIME},A,1.5,uncertain"),
        ([{"ts": 1714996800, "value": True}], f"{TIME},plant/T,1,good"),
        ({"time": 1714996800 * 10**9, "value": 2, "quality": "Bad"}, f"{TIME},plant/T,2,bad"),
        ({"time": TIME, "tag": "P1", "name": "Pump", "values": {"T": 1}}, f"{TIME},P1.T,1,good"),
        ({"time": "2024-05-06 14:00", "values": {"A": None}}, f"{TIME},A,,bad"),
    ],
)
def test_each_form_of_message_is_stored(workspace, sift, message, line):
    assert send(workspace, message, message) == []
    assert sift("export").out.splitlines()[1:] == [line]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (b"\xff{", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        ({"sensor": "B", "value": 1}, 'needs "time"'),
        ({"time": TIME, "values": {"B": 1, "C": "n/a"}}, 'value of C is "n/a"'),
        ({"time": "2024-10-27T02:30", "value": 1}, "clocks change"),
        ({"time": "2190-01-01", "value": 1}, "sender's clock"),
        ({"time": 202405061400, "value": 1}, "sender's clock"),
        ({"time": 1e308, "value": 1}, "time"),
        ({"time": TIME, "value": 1, "quality": 0}, "--quality"),
        ({"time": TIME, "value": 1, "sensor": "a\0b"}, "name of one line"),
        ({"time": TIME, "value": 9, "sensor": "A", "unit": "bar"}, "A is stored in °C"),
    ],
    ids=lambda own: str(own)[:20],
)
def test_a_bad_message_is_set_aside_whole_and_the_rest_go_on(workspace, sift, message, reason):
    send(workspace, {"sensor": "A", "time": TIME, "value": 1, "unit": "°C"}, message)
    assert sift("export").out.splitlines()[1:] == [f"{TIME},A,1,good"]
    (aside,) = sift("status", "--json").json["set_aside"]
    assert reason in aside["reason"]


def test_a_live_switch_becomes_a_state_once_it_has_shown_itself(workspace):
    for first in (0, 50):
        send(
            workspace,
            *({"time": 1714996800 + n, "values": {"Pump": n % 2}} for n in range(first, first + 50)),
        )
        settle_kinds(workspace.snapshot())
        assert workspace.snapshot().sensor("Pump").kind == ("state" if first else "analogue")
