"""The dashboard's server stays private, whatever the user's own Streamlit settings say."""

import json
import socket
import sys

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.browser import serving

PRIVATE = {
    "server.address": "127.0.0.1",
    "server.allowedHosts": ["localhost", "127.0.0.1"],
    "server.enableCORS": True,
    "server.corsAllowedOrigins": ["http://127.0.0.1"],
    "server.enableXsrfProtection": True,
    "browser.serverAddress": "127.0.0.1",
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "none",
    "global.developmentMode": False,
}
# The other address is on loopback too, so that even a failing test exposes nothing.
ENVIRONMENT = {
    "STREAMLIT_SERVER_ADDRESS": "127.0.0.2",
    "STREAMLIT_SERVER_ALLOWED_HOSTS": "other.invalid",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
    "STREAMLIT_CLIENT_ALLOWED_ORIGINS": "http://other.invalid",
    "STREAMLIT_CLIENT_SHOW_ERROR_DETAILS": "full",
}
USERS_CONFIG = """
[server]
enableCORS = false
enableXsrfProtection = false
corsAllowedOrigins = ["http://other.invalid"]
[browser]
serverAddress = "other.invalid"
"""
# The real command, with Streamlit's look-ups replaced by a note, and its final settings written down.
WATCHED = f"""
import json, pathlib, sys
from streamlit import config, net_util
from streamlit.web import bootstrap
from simsets_core.cli import main

folder, run = pathlib.Path(sys.argv[1]), bootstrap.run_asgi_app
net_util.get_external_ip = net_util.get_internal_ip = (folder / "looked-up").touch

def recorded(*arguments):
    (folder / "settings.json").write_text(json.dumps({{name: config.get_option(name) for name in {list(PRIVATE)}}}))
    run(*arguments)

bootstrap.run_asgi_app = recorded
main(["app", "--port", sys.argv[2]])
"""


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / ".streamlit").mkdir()
    (home / ".streamlit" / "config.toml").write_text(USERS_CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ENVIRONMENT | {"HOME": str(home)}).items():
            patch.setenv(name, value)
        with serving([sys.executable, "-c", WATCHED, str(home)]) as (address, process):
            patch.undo()
            yield home, address, process


def open_stream(address, origin):
    link = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
    with link, connect(address.replace("http", "ws") + "/_stcore/stream", sock=link, origin=origin) as stream:
        return stream.response.status_code


def test_neither_the_environment_nor_a_users_config_opens_the_server(watched):
    home, _, process = watched
    assert json.loads((home / "settings.json").read_text()) == PRIVATE
    listening = [link for link in psutil.Process(process.pid).net_connections() if link.status == "LISTEN"]
    assert {link.laddr.ip for link in listening} == {"127.0.0.1"}


@pytest.mark.parametrize("origin", ["http://other.invalid", "http://unheard-of.invalid", "null"])
def test_a_foreign_origin_is_refused_with_no_look_up(watched, origin):
    home, address, _ = watched
    assert open_stream(address, address) == 101
    with pytest.raises(InvalidStatus, match="403"):
        open_stream(address, origin)
    assert not (home / "looked-up").exists()
