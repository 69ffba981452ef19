"""`aktis view`: its server, and its page in a browser."""

import http.client
import itertools
import json
import math
import re
import subprocess
import time
import unittest
from urllib.parse import urlsplit

from browser import CHROMIUM, PATIENCE, Browser
from support import AKTIS, MARKUP, SKY, Json, Picture, ProgramTest, three_sensors


class ViewerTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.simulate(three_sensors())
        said = self.start()
        self.address, self.port = said["address"], said["port"]
        self.root = urlsplit(self.address).path

    def start(self, *options: str) -> Json:
        words = [AKTIS, "view", "config.json", "run.h5", "--from=-90,0", "--tracks=0", "--json"]
        words += options
        process = subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        assert process.stdout
        lines = itertools.takewhile(lambda line: line != "}\n", process.stdout)
        return json.loads("".join(lines) + "}")

    def get(self, path: str) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        self.addCleanup(connection.close)
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read()


class Server(ViewerTest):
    def test_the_announcement_has_the_warnings(self) -> None:
        said = self.start("--set", "/sources/0/wavelength=0.4")
        self.assertIn("0.4 nm", " ".join(said["warnings"]))

    def test_a_request_without_the_token_is_refused(self) -> None:
        self.assertRegex(self.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        another = urlsplit(self.start()["address"]).path
        for name in ("", "viewer.js", "scene", "key", "frame?size=8x8", "pick?at=1,1"):
            self.assertEqual(self.get(self.root + name)[0], 200, name)
            for root in ("/", another, self.root[:-2] + "/"):
                self.assertEqual(self.get(root + name)[0], 403, root + name)

    def test_bad_requests_are_answered_and_do_no_harm(self) -> None:
        self.assertEqual(self.get(self.root + "config.json")[0], 404)
        for query, cause in (
            ("size=0x0", b"--size"),
            ("event=7", b"2 events"),
            ("row=800", b"799"),
        ):
            status, body = self.get(f"{self.root}frame?{query}")
            self.assertEqual(status, 400)
            self.assertIn(cause, body)
        self.assertEqual(self.get(self.root + "frame?size=8x8")[0], 200)
        self.assert_refused(["view", "config.json", f"--port={self.port}"], "cannot listen")

    def test_strips_make_up_the_picture_that_render_draws(self) -> None:
        self.result("render", "config.json", "run.h5", "--size=90x60", "-o", "a.png")
        strips = [
            Picture(self.get(f"{self.root}frame?size=90x60&row={row}&rows={rows}")[1])
            for row, rows in ((0, 29), (29, 31))
        ]
        whole = Picture((self.folder / "a.png").read_bytes())
        self.assertEqual(strips[0].pixels + strips[1].pixels, whole.pixels)


@unittest.skipUnless(CHROMIUM, "there is no chromium on the path")
class Page(ViewerTest):
    def settle(self) -> None:
        self.browser.wait_for("document.body?.dataset.state === 'done'")
        self.assertEqual(self.text("#error"), "")

    def text(self, selector: str) -> str:
        return self.browser.value(f"document.querySelector('{selector}').textContent")

    def press(self, selector: str) -> None:
        self.browser.value(f"document.querySelector('{selector}').click()")
        self.settle()

    def choose(self, selector: str, value: str) -> None:
        self.browser.value(
            f"{{const e = document.querySelector('{selector}'); e.value = '{value}'; e.onchange()}}"
        )
        self.settle()

    def pixel(self, x: int, y: int) -> tuple[int, ...]:
        data = (
            f"document.querySelector('canvas').getContext('2d').getImageData({x}, {y}, 1, 1).data"
        )
        return tuple(self.browser.value(f"[...{data}]")[:3])

    def camera(self) -> list[list[float]]:
        self.settle()
        found = dict(re.findall(r"--(position|target)=(\S+)", self.text("#command")))
        return [[float(x) for x in found[name].split(",")] for name in ("position", "target")]

    def check_picking_and_hiding(self) -> None:
        self.browser.drag(134, 120)
        self.browser.wait_for("document.querySelector('#picked table') !== null")
        for fact in (MARKUP, "air \u2192 glass", "cathode", "channel1", "charge10"):
            self.assertIn(fact, self.text("#picked"))
        self.assertIn(MARKUP, self.text("#solids"))
        self.assertEqual(self.browser.value("document.images.length"), 0)
        self.press("#picked button")
        self.assertEqual(self.pixel(134, 120), SKY)
        self.press("#solids input:not(:checked)")
        self.assertNotEqual(self.pixel(134, 120), SKY)

    def check_controls(self) -> None:
        self.press("#next")
        self.assertEqual(self.text("#title"), "Event 1")
        self.press("#all")
        self.assertEqual(self.text("#caption"), "80 hits in 2 of 3 channels")
        self.choose("#cut", "x<")
        self.assertEqual(self.pixel(70, 120), SKY)
        self.choose("#colour", "solid")
        self.assertIn(MARKUP, self.text("#swatches"))
        for switch in ("#faults", "#lost"):
            self.press(switch)
        self.assertIn("0 lost photons", self.text("#swatches"))

    def check_camera(self) -> None:
        position, target = self.camera()
        distance = math.dist(position, target)
        self.browser.drag(100, 50, 40)
        turned, same = self.camera()
        self.assertTrue(turned[0] < position[0] - 10 and same == target)
        self.assertAlmostEqual(math.dist(turned, target), distance, 5)
        self.browser.mouse("mouseWheel", 100, 50, deltaX=0, deltaY=-200)
        end = time.monotonic() + PATIENCE
        while math.dist(*self.camera()) > 0.9 * distance:
            self.assertLess(time.monotonic(), end)
        self.press("#reset")
        self.browser.drag(100, 50, 40, "right")
        self.assertLess(self.camera()[1][0], target[0] - 10)
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", code="KeyW")
        self.assertAlmostEqual(
            self.camera()[0][1] - position[1], self.camera()[1][1] - target[1], 5
        )
        self.assertGreater(self.camera()[0][1], position[1] + 1)

    def check_screenshot(self) -> None:
        self.press("#save")
        file, end = self.folder / "aktis.png", time.monotonic() + PATIENCE
        while not (file.exists() and file.stat().st_size) and time.monotonic() < end:
            time.sleep(0.05)
        picture = Picture(file.read_bytes())
        self.assertEqual((picture.width, picture.height), (268, 240))

    def test_a_visit(self) -> None:
        self.browser = Browser(self.folder, self.address)
        self.addCleanup(self.browser.close)
        self.settle()
        self.assertLess(math.dist(self.pixel(20, 120), (0xFF, 0xFA, 0x82)), 8)
        self.check_picking_and_hiding()
        self.check_controls()
        self.check_camera()
        self.check_screenshot()
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown"), [])
        for asked in self.browser.heard("Network.requestWillBeSent"):
            self.assertTrue(asked["request"]["url"].startswith((self.address, "data:", "blob:")))


if __name__ == "__main__":
    unittest.main()
