"""A real JupyterLab on the loopback address, driven by Playwright in Chromium."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
import uuid

from tests.oracles import require_module, require_tool

FOLDERS = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
FOLDERS += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
QUIET_BROWSER += ["--disable-component-update"]
KERNEL_IS_IDLE = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status==='idle'"


@contextlib.contextmanager
def server(root, scratch):
    require_module("jupyterlab")
    env = os.environ | {name: str(scratch / name) for name in FOLDERS}
    for name, values in SETTINGS.items():
        path = scratch / f"JUPYTERLAB_SETTINGS_DIR/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token, base = uuid.uuid4().hex, f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly"]
    with subprocess.Popen(command, cwd=root, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with contextlib.suppress(OSError), urllib.request.urlopen(f"{base}/api"):
                    break
                time.sleep(0.2)
            yield base, token
        finally:
            process.terminate()


@contextlib.contextmanager
def opened(notebook, scratch, height=1400):
    """A page that shows `notebook`, with its kernel idle."""
    chromium = require_tool("chromium")
    require_module("playwright")
    from playwright.sync_api import sync_playwright

    with server(notebook.parent, scratch) as (base, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1150, "height": height})
        page.set_default_timeout(120_000)
        page.goto(f"{base}/lab/tree/{notebook.name}?token={token}")
        page.wait_for_selector(".jp-Notebook .jp-Cell")
        page.wait_for_function(KERNEL_IS_IDLE)
        yield page
        browser.close()


def command(page, name, **arguments):
    script = "([name, args]) => jupyterapp.commands.execute(name, args).then(() => 0)"
    page.evaluate(script, [name, arguments])
