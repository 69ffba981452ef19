"""The page that `aktis report` writes."""

import unittest
from html.parser import HTMLParser

from support import MARKUP, ROOT, ProgramTest, three_sensors


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, str | None]]] = []
        self.texts: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data)

    def after(self, text: str, count: int) -> list[str]:
        return self.texts[self.texts.index(text) + 1 :][:count]

    def dots(self) -> list[dict[str, str | None]]:
        return [attributes for tag, attributes in self.elements if tag == "circle"]


class Report(ProgramTest):
    def report(self, run: str = "run.h5") -> Page:
        self.result("report", run, "-o", "page.html")
        return Page((self.folder / "page.html").read_text(encoding="utf-8"))

    def test_it_tells_where_the_light_went(self) -> None:
        config = three_sensors()
        config["geometry"]["items"][2]["surface"] = "black"
        config["sources"].append({**config["sources"][0], "position": [100, -50, 0], "photons": 10})
        self.simulate(config)
        page = self.report()
        self.assertEqual(page.after("detected", 2), ["80", "80.000%"])
        self.assertEqual(page.after("left", 2), ["60", "60.000%"])
        self.assertEqual(page.after("black", 2), ["20", "20.000%"])
        self.assertLess({"time, ns", "wavelength, nm", "channel 0: 60"}, set(page.texts))
        self.assertEqual(len(page.dots()), 2)
        self.assertIn('"cathode"', page.after("Config", 2)[1])

    def test_names_stay_text_and_nothing_is_loaded(self) -> None:
        self.simulate(three_sensors())
        page = self.report()
        self.assertEqual(page.after(MARKUP, 1), ["20"])
        for tag, attributes in page.elements:
            self.assertNotIn(tag, ("img", "script", "link"))
            self.assertFalse({"src", "href"} & set(attributes))

    def test_a_tank_is_unrolled(self) -> None:
        tank = str(ROOT / "examples/water_tank/config.json")
        said = self.result("run", tank, "--set=/sources/0/photons=2000", "-o", "run.h5")
        page = self.report()
        self.assertEqual(len(page.dots()), said["geometry"]["channels"])
        self.assertEqual(len({dot["cy"] for dot in page.dots()[: 8 * 24]}), 8)
        self.assertEqual(page.after("water", 1), [f"{said['absorbed_by_material']['water']:,}"])

    def test_it_reads_a_file_of_format_1_and_refuses_others(self) -> None:
        self.assertIn("detected", self.report(str(ROOT / "tests/data/run_format_1.h5")).texts)
        self.assert_refused(["report", "page.html", "-o", "other.html"], "page.html")
        self.assertFalse((self.folder / "other.html").exists())


if __name__ == "__main__":
    unittest.main()
