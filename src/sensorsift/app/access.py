"""Who is asking, and whether they may. Every request passes `_admit`, so a new route is closed by default."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import flask
import flask_login
from flask import request
from flask_limiter import Limiter

from sensorsift.app.workflows import users
from sensorsift.app.workflows.workspace import Workspace
from sensorsift.components.documents import render
from sensorsift.errors import NotAllowed, StoreUnavailable
from sensorsift.plant.accounts import Access, Account
from sensorsift.store import accounts, settings
from sensorsift.store.database import READ_ONLY

LOGIN_LASTS = timedelta(hours=14)
LOGIN_BYTES = 10_000
OPEN_TO_ALL = ("healthz", "login")


class _Login(flask_login.UserMixin):
    def __init__(self, account: Account) -> None:
        self.account, self.id = account, account.token


def visitor() -> Account:
    """Without accounts it is whoever is logged in to this computer, who may do everything."""
    return flask.g.visitor


def is_logged_in() -> bool:
    return bool(visitor().token)


def require(role: Access) -> None:
    if not visitor().role.covers(role):
        raise NotAllowed(f"That needs the role {role}, and yours is {visitor().role}.")


class Gate:
    def __init__(
        self, server: flask.Flask, workspace: Workspace, *, is_shared: bool, public_url: str
    ) -> None:
        """A shared server always needs a login. Any other does from the moment that an account exists."""
        self._workspace, self._needs_login, self._public = workspace, is_shared, urlsplit(public_url)
        server.config.update(
            SECRET_KEY=settings.signing_key(workspace.db),
            SESSION_COOKIE_NAME="sensorsift",
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_COOKIE_SECURE=self._public.scheme == "https",
            SESSION_REFRESH_EACH_REQUEST=False,
            PERMANENT_SESSION_LIFETIME=LOGIN_LASTS,
        )
        server.before_request(self._refuse_other_sites)
        server.before_request(self._admit)
        flask_login.LoginManager(server).user_loader(self._load)
        self._limiter = Limiter(lambda: request.remote_addr or "", app=server, storage_uri="memory://")
        server.add_url_rule("/login", "login", self._throttled_login(), methods=["GET", "POST"])
        server.add_url_rule("/logout", "logout", self._logout, methods=["POST"])
        server.register_error_handler(
            429, lambda _: self._login_page("Too many wrong tries. Wait a few minutes.", 429)
        )
        server.register_error_handler(NotAllowed, lambda error: _plain(str(error), 403))
        server.register_error_handler(
            StoreUnavailable, lambda _: _plain("The database cannot be reached. Try again shortly.", 503)
        )

    def _refuse_other_sites(self) -> None:
        """Reading `host` checks it against TRUSTED_HOSTS, which stops DNS rebinding. A link from elsewhere works."""
        ours = {request.host, self._public.netloc} - {""}
        is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest", "document") == "document"
        source = request.origin or (None if is_link else request.referrer)
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not is_link
        if is_foreign or (source and source.partition("://")[2].partition("/")[0] not in ours):
            flask.abort(403, "This request came from another site.")

    def _load(self, token: str) -> _Login | None:
        return next(
            (_Login(own) for own in accounts.accounts(self._workspace.db) if own.token == token), None
        )

    def _admit(self) -> Any:
        READ_ONLY.set(False)
        if request.endpoint in OPEN_TO_ALL:
            request.max_content_length = LOGIN_BYTES
            return None
        if not self._needs_login:
            with suppress(StoreUnavailable):  # the pages say so, and have nothing to give away meanwhile
                self._needs_login = bool(accounts.accounts(self._workspace.db))
        if not self._needs_login:
            flask.g.visitor = Account(self._workspace.user, Access.ADMIN)
        elif flask_login.current_user.is_authenticated:
            flask.g.visitor = flask_login.current_user.account
            READ_ONLY.set(visitor().role is Access.VIEWER and request.endpoint != "logout")
        elif request.method == "GET" and not request.path.startswith(("/_", "/assets/")):
            return flask.redirect(flask.url_for("login", next=request.full_path.removesuffix("?")))
        else:
            return _plain("Log in first.", 401)
        return None

    def _throttled_login(self) -> Any:
        """Wrong tries count by name and address together, by name, and by address."""

        def name() -> str:
            return request.form.get("name", "").strip().casefold()

        def login() -> Any:
            return self._login()

        view: Any = login
        for rate, key in (
            ("5 per 5 minutes", lambda: f"{request.remote_addr} {name()}"),
            ("50 per hour", name),
            ("60 per 5 minutes", None),
        ):
            view = self._limiter.limit(
                rate, key_func=key, methods=["POST"], deduct_when=lambda response: response.status_code == 401
            )(view)
        return view

    def _login(self) -> Any:
        if request.method != "POST":
            return self._login_page("", 200)
        account = users.check_login(
            self._workspace.db, request.form.get("name", ""), request.form.get("password", "")
        )
        if account is None:
            return self._login_page("That name and password do not match.", 401)
        flask.session.clear()
        flask.session.permanent = True
        flask_login.login_user(_Login(account))
        target = request.args.get("next", "")
        return flask.redirect(target if re.fullmatch(r"/[a-z]*(\?[!-~]*)?", target) else "/", 303)

    def _login_page(self, message: str, status: int) -> tuple[str, int]:
        return render("login.html", message=message), status

    def _logout(self) -> Any:
        """It ends the account's other logins too, so that a copied cookie is worth nothing afterwards."""
        if is_logged_in():
            users.change_account(self._workspace.db, visitor().name, None, None)
        flask_login.logout_user()
        return flask.redirect("/login", 303)


def _plain(text: str, status: int) -> flask.Response:
    return flask.Response(text, status, mimetype="text/plain")
