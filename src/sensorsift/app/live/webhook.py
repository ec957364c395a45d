"""Post the alerts that wait in the store."""

from urllib.parse import urlsplit

import requests

from sensorsift.errors import BadInput, SensorsiftError
from sensorsift.store import alerts, settings
from sensorsift.store.database import Database


def check_url(url: str) -> None:
    """No message repeats it, since it often holds a secret."""
    try:
        if requests.Request("POST", url).prepare() and urlsplit(url).scheme in ("http", "https"):
            return
    except ValueError:
        pass
    raise BadInput("A webhook is named as https://host/path.")


def post_alerts(db: Database, url: str) -> None:
    """A crash between a post and its record repeats the post, with the same id."""
    while claimed := alerts.claim(db):
        number, body = claimed
        id_, status = f"{settings.identity(db)}-{number}", None
        try:
            with requests.post(
                url,
                json={"id": id_, **body},
                headers={"Idempotency-Key": id_},
                timeout=10,
                allow_redirects=False,
                stream=True,
            ) as answer:
                status = answer.status_code
        except requests.RequestException as error:
            raise SensorsiftError(
                f"It cannot be reached ({type(error).__name__}). The alert is kept."
            ) from None
        finally:
            alerts.release(db, number, posted=bool(status and status < 300))
        if status >= 300:
            raise SensorsiftError(f"It answers with the status {status}. The alert is kept.")
