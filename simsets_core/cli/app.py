"""`simsets app`."""

import os
import socket
from pathlib import Path

import click

from simsets_core.checks import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# Patient data stays on this machine. Only flags beat both the environment and a user's own Streamlit config.
_PRIVATE = [
    "--server.address=127.0.0.1",
    "--server.allowedHosts=localhost",
    "--server.allowedHosts=127.0.0.1",
    "--server.enableCORS=true",
    "--server.corsAllowedOrigins=http://127.0.0.1",
    "--server.enableXsrfProtection=true",
    "--server.xsrfCookieSameSite=lax",
    "--server.enableAgentApi=false",
    "--browser.serverAddress=127.0.0.1",
    "--browser.gatherUsageStats=false",
    "--client.showErrorDetails=none",
    "--client.showErrorLinks=false",
    # Development mode allows every origin.
    "--global.developmentMode=false",
]


@click.command("app")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501.")
def command(port: int | None) -> None:
    """Open the dashboard, for this computer only."""
    if port:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0).lower()
            raise InputError(f"Port {port} cannot be used ({reason}). Choose another with --port.") from None
    from streamlit.web.cli import main as streamlit

    # A wheel carries the pages inside the package; a checkout has them beside it.
    folder = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
    # No flag can give an empty list. The config beside app.py does, and only the environment beats that.
    os.environ.pop("STREAMLIT_CLIENT_ALLOWED_ORIGINS", None)
    port_flags = [f"--server.port={port}"] if port else []
    streamlit(["run", str(folder / "app.py"), *_PRIVATE, *port_flags], "streamlit")
