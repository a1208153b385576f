"""Headless Chromium, driven through its DevTools protocol."""

import base64
import io
import itertools
import json
import os
import shutil
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

from support.waiting import wait_until

FLAGS = "--headless --no-first-run --disable-quic --disable-background-networking --disable-component-update"
FLAGS += " --disable-sync --use-angle=swiftshader --enable-unsafe-swiftshader --window-size=900,700"


class Browser:
    def __init__(self, url, folder):
        from websockets.sync.client import connect

        if not (program := shutil.which("chromium")):
            pytest.skip("chromium is not installed")
        flags = [
            *FLAGS.split(),
            *["--no-sandbox"] * (os.geteuid() == 0),
            "--remote-debugging-port=0",
        ]
        command = [program, *flags, f"--user-data-dir={folder}/chromium", "about:blank"]
        self._process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        address = folder / "chromium/DevToolsActivePort"
        port, path = wait_until(lambda: address.exists() and address.read_text().split(), 60)
        self._socket = connect(
            f"ws://127.0.0.1:{port}{path}", max_size=None, proxy=None
        ).__enter__()
        self._ids, self._session = itertools.count(), {}
        target = self._call("Target.createTarget", url=url)
        self._session = self._call("Target.attachToTarget", **target, flatten=True)

    def _call(self, method, **parameters):
        self._socket.send(
            json.dumps(
                {
                    "id": (number := next(self._ids)),
                    "method": method,
                    "params": parameters,
                    **self._session,
                }
            )
        )
        while (answer := json.loads(self._socket.recv(90))).get("id") != number:
            pass
        return answer.get("result")

    def picture(self):
        if (shot := self._call("Page.captureScreenshot")) is None:  # The page is reloading.
            return np.zeros((1, 1, 3), np.uint8)
        return np.array(Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB"))

    def evaluate(self, script):
        """The value of a JavaScript expression, or of the promise that it gives."""
        answer = self._call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        return answer and answer["result"].get("value")

    def press_space(self):
        """The page reads the keyboard once a frame, so the key is held for a while."""
        for kind in ("keyDown", "keyUp"):
            self._call(
                "Input.dispatchKeyEvent", type=kind, key=" ", code="Space", windowsVirtualKeyCode=32
            )
            self.picture()
        time.sleep(1)

    def close(self):
        self._socket.close()
        self._process.terminate()
        self._process.wait()
