"""Names whichever of the things in `evalcore/web/internals.py` a new Streamlit has moved."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from unittest.mock import Mock

from starlette.datastructures import Headers
from streamlit import config, net_util
from streamlit.web.server.starlette import starlette_app, starlette_websocket

from evalcore.paths import ROOT
from evalcore.web import internals, launch


def sources(*suffixes):
    found = [ROOT / "app.py", *ROOT.glob("pages/*"), *ROOT.glob("evalcore/**/*")]
    return {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in found if path.suffix in suffixes}


@cache
def streamlits_scripts():
    return b"".join(path.read_bytes() for path in (files("streamlit") / "static/static/js").glob("*.js"))


def test_only_streamlits_public_modules_are_imported():
    private = re.compile(r"^\s*(?:from|import) streamlit\.(?!typing\b|components\.v[12]\b|errors\b)", re.M)
    assert [str(path) for path, text in sources(".py").items() if private.search(text)] == []


def test_the_routes_that_the_guard_admits_are_there():
    served = {route.path for route in starlette_app.create_streamlit_routes(Mock())}
    admitted = {*internals.OPEN_ROUTES, *internals.MANAGERS_ROUTES, internals.UPLOAD_ROUTE}
    assert admitted - served == set()


def test_the_options_are_known():
    ours = dict(launch._flat(tomllib.loads((ROOT / ".streamlit/config.toml").read_text())))
    assert ours.keys() - config.get_config_options().keys() == set()


def test_the_class_names_in_style_sheets_are_there():
    used = set(re.findall(r"""[."](st[A-Z]\w+)""", "".join(sources(".css", ".js", ".py").values())))
    assert "stCode" in used
    assert [name for name in used if not re.search(name.encode() + rb"\b", streamlits_scripts())] == []


def test_the_copy_button_calls_what_clipboard_js_supplies():
    assert b"navigator.clipboard.writeText(" in streamlits_scripts()


def test_oidc_has_a_session_to_keep_its_state_in():
    assert "SessionMiddleware" in [
        middleware.cls.__name__ for middleware in starlette_app.create_streamlit_middleware()
    ]


def test_a_socket_that_the_guard_vouches_for_passes_without_an_outside_lookup(monkeypatch):
    for lookup in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, lookup, Mock(side_effect=AssertionError(lookup)))
    scope = {"headers": [(b"origin", b"https://example.org"), (b"host", b"127.0.0.1:8501")]}
    internals.vouch_for_origin(scope)
    headers = Headers(scope=scope)
    assert starlette_websocket._is_origin_allowed(headers["origin"], headers["host"])


def test_pages_end_in_the_way_that_forgets_their_fragments():
    assert [path.name for path, text in sources(".py").items() if "st.stop(" in text] == ["internals.py"]
