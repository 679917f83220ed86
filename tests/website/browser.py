"""A headless Chromium, driven through its DevTools protocol over a pair of pipes."""

import base64
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

# No name resolves, so even a faulty page reaches no host. Its requests are still recorded.
OPTIONS = ["--headless", "--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
WITH_PIPES = 'exec chromium --remote-debugging-pipe "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
SERVER_ERROR = -32000  # the protocol's code for a valid call that could not be carried out


class ProtocolError(RuntimeError):
    def __init__(self, method: str, error: dict[str, Any]) -> None:
        super().__init__(f"{method}: {error}")
        self.code = error["code"]


class Browser:
    def __init__(self) -> None:
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        command = ["sh", "-c", WITH_PIPES, "sh", *OPTIONS, f"--user-data-dir={self.profile.name}"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.calls = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Network", "Runtime"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.communicate(timeout=30)  # Chromium ends when its pipe is closed.
        self.profile.cleanup()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()  # type: ignore[attr-defined]
            if not more:
                raise RuntimeError("Chromium has ended, or is not installed.")
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.calls:
            self.events.append(message)
        if "error" in message:
            raise ProtocolError(method, message["error"])
        return message["result"]

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def wait_for(self, expression: str) -> Any:
        deadline = time.monotonic() + 60
        while True:
            try:
                if value := self.evaluate(expression):
                    return value
            except ProtocolError as error:
                # A page that is being replaced can't answer. The next one will.
                if error.code != SERVER_ERROR or time.monotonic() > deadline:
                    raise
            if time.monotonic() > deadline:
                raise TimeoutError(expression)
            time.sleep(0.05)

    def open(self, page: Path, width: int = 1600, theme: str = "light") -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])
        self.call("Page.navigate", url=page.as_uri())
        self.wait_for(f"location.href == {json.dumps(page.as_uri())} && document.readyState == 'complete'")

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def take_faults(self) -> list[str]:
        """What has gone wrong since the last call: requests for anything but a file, failed loads, and exceptions."""
        faults = []
        for event in self.events:
            method, details = event.get("method"), event.get("params")
            if method == "Network.requestWillBeSent" and not details["request"]["url"].startswith(("file:", "data:")):
                faults.append(f"a request for {details['request']['url']}")
            elif method in ("Network.loadingFailed", "Runtime.exceptionThrown"):
                faults.append(f"{method}: {details}")
        self.events = []
        return faults
