"""Headless Chromium, driven through a pipe by its DevTools protocol."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from support import Json

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or ""
PIPES = 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1 </dev/null'  # the protocol uses 3 and 4
PATIENCE = 300  # seconds; only a failing test waits so long


class Browser:
    def __init__(self, folder: Path, address: str) -> None:
        flags = [
            "--headless",
            "--no-sandbox",  # containers seldom allow one
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--remote-debugging-pipe",
            f"--user-data-dir={folder / 'profile'}",
        ]
        self.process = subprocess.Popen(
            ["sh", "-c", PIPES, "sh", CHROMIUM, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events: list[Json] = []
        self.session: Json = {}
        self.unread, self.count = b"", 0
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        self.resize(600, 240)
        self.call("Network.enable")
        self.call("Runtime.enable")
        self.call("Page.navigate", url=address)

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        self.process.communicate()

    def call(self, method: str, **params: Any) -> Json:
        assert self.process.stdin and self.process.stdout
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.process.stdout.fileno(), 1 << 16)
                assert more, "Chromium has ended"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            reply = json.loads(text)
            if reply.get("id") == self.count:
                assert "error" not in reply, reply
                return reply["result"]
            self.events.append(reply)

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def value(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def wait_for(self, expression: str) -> None:
        end = time.monotonic() + PATIENCE
        while not self.value(expression):
            thrown = self.heard("Runtime.exceptionThrown")
            assert time.monotonic() < end and not thrown, (expression, thrown)
            time.sleep(0.05)

    def heard(self, method: str) -> list[Json]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def mouse(self, kind: str, x: float, y: float, **more: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def drag(self, x: float, y: float, dx: float = 0, button: str = "left") -> None:
        """A click, if it does not move."""
        self.mouse("mousePressed", x, y, button=button, clickCount=1)
        self.mouse("mouseMoved", x + dx, y, button=button)
        self.mouse("mouseReleased", x + dx, y, button=button, clickCount=1)
