"""Take in MQTT messages. One is acknowledged only once it is stored or set aside."""

import ssl
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Condition
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from sensorsift.app.live.duties import log
from sensorsift.errors import BadInput
from sensorsift.store.files.messages import MOST_BYTES

# The broker sends no more than so many ahead of our acknowledgements, and keeps the rest itself.
IN_FLIGHT = 20_000
WAITING_BYTES = 40 * 10**6
BYTES_AT_ONCE = 10 * 10**6
SESSION_SECONDS = 30 * 86_400
GATHER_SECONDS = 1.0


@dataclass(frozen=True)
class Settings:
    url: str
    topics: Sequence[str]
    client_id: str
    password: str = ""
    ca_file: Path | None = None
    former_topics: Sequence[str] = ()
    """The broker keeps a subscription until it is told otherwise."""


class Waiting(NamedTuple):
    connection: int
    id: int
    qos: int
    topic: str
    payload: bytes

    @property
    def size(self) -> int:
        return len(self.payload) + len(self.topic) + 300


class Broker:
    def __init__(self, settings: Settings, report: Callable[[str | None], None]) -> None:
        """`report` takes what is wrong with the connection, or None."""
        self._settings, self._report = settings, report
        self._waiting: deque[Waiting] = deque()
        self._size = self._connection = 0
        self._changed, self._was_subscribed = Condition(), False
        self.refusal: BadInput | None = None
        """Why the first connection failed, if trying again would not help."""
        try:
            url = self._url = urlsplit(settings.url if "://" in settings.url else f"mqtt://{settings.url}")
            self._port = url.port or {"mqtt": 1883, "tcp": 1883, "mqtts": 8883, "ssl": 8883}[url.scheme]
            if not url.hostname or url.scheme not in ("mqtt", "tcp", "mqtts", "ssl"):
                raise ValueError
        except (ValueError, KeyError):
            raise BadInput(
                "A broker is named as mqtt://host:1883, or with TLS as mqtts://user@host:8883."
            ) from None
        self.name = f"{url.scheme}://{url.hostname}:{self._port}"
        for topic in settings.topics:
            if (
                not topic
                or "#" in topic[:-1]
                or any(len(level) > 1 and set(level) & set("+#") for level in topic.split("/"))
            ):
                raise BadInput(f'"{topic}" is no topic. Write it as plant/# or plant/+/readings.')
        self._client = self._new_client()

    def _new_client(self) -> mqtt.Client:
        url, settings = self._url, self._settings
        client = mqtt.Client(
            CallbackAPIVersion.VERSION2, settings.client_id, protocol=mqtt.MQTTv5, manual_ack=True
        )
        if url.scheme in ("mqtts", "ssl"):
            try:
                client.tls_set_context(ssl.create_default_context(cafile=settings.ca_file))
            except OSError as error:
                raise BadInput(
                    f"{settings.ca_file} holds no certificates that can be read: {error.strerror}."
                ) from error
        elif settings.ca_file:
            raise BadInput("--ca-file is for TLS. Name the broker as mqtts://host.")
        if url.username:
            client.username_pw_set(unquote(url.username), settings.password or unquote(url.password or ""))
        client.reconnect_delay_set(1, 10)
        client.on_connect, client.on_subscribe, client.on_message = (
            self._connected,
            self._subscribed,
            self._received,
        )
        client.on_connect_fail, client.on_disconnect = self._failed, self._disconnected
        return client

    def connect(self) -> None:
        """It goes on trying, and connects again by itself."""
        terms = Properties(PacketTypes.CONNECT)
        terms.SessionExpiryInterval, terms.ReceiveMaximum = SESSION_SECONDS, IN_FLIGHT
        try:
            self._client.connect(str(self._url.hostname), self._port, 30, clean_start=False, properties=terms)
        except ssl.SSLCertVerificationError as error:
            raise BadInput(
                f"{self.name} is not trusted: {error.verify_message}. Name its authority with --ca-file."
            ) from error
        except OSError:
            self._failed()
        self._client.loop_start()

    def close(self) -> None:
        self._client.on_disconnect = None
        self._client.disconnect()

    def _failed(self, *_: object) -> None:
        self._report(f"{self.name} cannot be reached. Trying again.")

    def _refused(self, problem: str) -> None:
        self._report(problem)
        if not self._was_subscribed:
            self.refusal = BadInput(problem)

    def _connected(
        self, client: mqtt.Client, _: object, flags: mqtt.ConnectFlags, reason: Any, __: object
    ) -> None:
        if reason.value in (
            132,
            133,
            134,
            135,
        ):  # the version, the client's id, the password, or no permission
            self._refused(
                f"{self.name} refuses us: {reason}. It needs MQTT 5; check the user and the password."
            )
        elif not reason.is_failure:
            if self._was_subscribed and not flags.session_present:
                log.warning(
                    f"{self.name} has forgotten us, and with that any messages it held. Turn on its persistence."
                )
            # A retained message is old, and would undo a later correction each time that we reconnect.
            terms = SubscribeOptions(qos=1, retainHandling=SubscribeOptions.RETAIN_SEND_IF_NEW_SUB)
            if self._settings.former_topics:
                client.unsubscribe(list(self._settings.former_topics))
            client.subscribe([(topic, terms) for topic in self._settings.topics])

    def _subscribed(self, _: object, __: object, ___: object, reasons: Sequence[Any], ____: object) -> None:
        if refused := [
            topic for topic, own in zip(self._settings.topics, reasons, strict=True) if own.is_failure
        ]:
            return self._refused(f"{self.name} refuses the topic {refused[0]}. Check the user's permissions.")
        self._was_subscribed = True
        log.info(f"Subscribed at {self.name}.")
        return self._report(None)

    def _disconnected(self, *_: object) -> None:
        with self._changed:
            self._connection += 1
        self._failed()

    def _received(self, _: object, __: object, message: mqtt.MQTTMessage) -> None:
        """When too much is waiting this stops reading, and the broker holds the rest."""
        with self._changed:
            self._changed.wait_for(lambda: self._size < WAITING_BYTES)
            own = Waiting(
                self._connection,
                message.mid,
                message.qos,
                message.topic,
                bytes(message.payload[: MOST_BYTES + 1]),
            )
            self._waiting.append(own)
            self._size += own.size

    def hand_over(self, store: Callable[[list[tuple[str, bytes]]], object]) -> None:
        """If `store` raises, the messages go on waiting."""
        self._gather()
        taken, size = [], 0
        with self._changed:
            for own in self._waiting:
                taken.append(own)
                if (size := size + own.size) >= BYTES_AT_ONCE:
                    break
        if taken:
            store([(own.topic, own.payload) for own in taken])
        with self._changed:
            for own in taken:
                self._size -= self._waiting.popleft().size
                # On a new connection its id may stand for another message. The broker sends this one again.
                if own.connection == self._connection:
                    self._client.ack(own.id, own.qos)
            self._changed.notify_all()

    def _gather(self) -> None:
        """For a second, or until a burst is over: some brokers send only a few messages ahead."""
        deadline, before = time.monotonic() + GATHER_SECONDS, -1
        while time.monotonic() < deadline and not 10 <= len(self._waiting) == before:
            before = len(self._waiting)
            time.sleep(0.05)
