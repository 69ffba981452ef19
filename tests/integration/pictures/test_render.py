"""What the pictures of `aktis render` show."""

import math
import shlex
import unittest

from support import (
    ROOT,
    SKY,
    Colour,
    Json,
    Picture,
    ProgramTest,
    ball,
    beam,
    box,
    detector,
    three_sensors,
)

# From -y: x runs to the right, z upwards, and 1 mm at the origin is a tenth of a pixel.
FOV = 2 * math.degrees(math.atan(0.5))
FRONT = f"--position 0,-1000,0 --fov {FOV} --target 0,0,0 --size 101x100 --no-legend"
# Along the normals of the three sensors, which are then at x = 10, 30 and 50.
AFAR = "run.h5 --position 0,-1e5,0 --target 0,0,0 --fov 0.06 --size 61x21 --no-legend"
OPEN_BOX = "v 0 0 0\nv 90 0 0\nv 0 90 0\nv 0 0 90\nf 1 3 2\nf 1 2 4\nf 1 4 3\n"


def radiance(colour: Colour) -> float:
    return sum((band / 255) ** 2 for band in colour) / 3


class Render(ProgramTest):
    def draw(self, options: str, config: str = "config.json") -> Picture:
        self.said = self.result("render", config, *shlex.split(options), "-o", "a.png")
        return Picture((self.folder / "a.png").read_bytes())

    def test_a_sphere_has_the_silhouette_that_perspective_gives(self) -> None:
        self.configure(detector([ball("ball", [0, 0, 0], 400, surface="black")], []))
        radius = 100 * math.tan(math.asin(0.4))
        disc = [
            (x, y) for y in range(100) for x in range(101) if math.hypot(x - 50, y - 49.5) < radius
        ]
        self.assertEqual(self.draw(f"{FRONT} --samples 1").drawn(), disc)
        rim = set(self.draw(FRONT).drawn()) - set(disc)
        self.assertGreater(len(rim), 40)
        self.assertLess(max(math.hypot(x - 50, y - 49.5) for x, y in rim), radius + 0.71)

    def test_the_default_fills_the_picture_and_shows_the_inside(self) -> None:
        tank = box("tank", [5000, 0, 0], [900, 900, 900], surface="black")
        self.configure(detector([tank, ball("eye", [5000, 0, 0], 100, surface="cathode")], []))
        picture = self.draw("--size 160x100 --no-legend")
        rows = [y for _, y in picture.drawn()]
        self.assertTrue(0 < min(rows) < 20 and 80 < max(rows) < 99, (min(rows), max(rows)))
        red, _, blue = picture.middle()
        self.assertGreater(red, 2 * blue)

    def test_each_layer_takes_its_share(self) -> None:
        slabs = [box(f"slab{i}", [0, 100 * i, 0], [500, 20, 500]) for i in range(3)]
        self.configure(detector(slabs, []))
        style = f"{FRONT} --colour side --opacity slab*=0.2 --background"
        for more, faces in (("", 6), ("--hide slab1", 4), ("--opaque", math.inf)):
            white, dark = (self.draw(f"{style} {s} {more}").middle() for s in ("white", "dark"))
            passed = (radiance(white) - radiance(dark)) / (1 - radiance(SKY))
            self.assertAlmostEqual(passed, 0.8**faces, delta=0.01)

    def test_a_cut_takes_away_a_half_and_shows_the_inner_side(self) -> None:
        items = [ball("ball", [0, 0, 0], 300), ball("core", [0, 0, 200], 20)]
        self.configure(detector(items, []))
        style = f"{FRONT} --samples 1 --colour side --opacity ball=1"
        self.assertLessEqual(max(x for x, _ in self.draw(f"{style} --cut x>0").drawn()), 50)
        self.assertGreaterEqual(min(y for _, y in self.draw(f"{style} --cut 0,0,2,0").drawn()), 50)
        outer, inner = self.draw(style).middle(), self.draw(f"{style} --cut y<0").middle()
        self.assertTrue(outer[2] > outer[0] and inner[0] > inner[2], (outer, inner))
        within = self.draw("--position 0,-100,0 --size 9x9 --no-legend --colour side --opaque")
        self.assertEqual(len(within.drawn()), 0)
        within = self.draw("--position 0,-100,0 --size 9x9 --no-legend --opacity ball=1")
        self.assertEqual(len(within.drawn()), 81)

    def test_colours_follow_solids_media_or_surfaces(self) -> None:
        config = three_sensors()
        config["geometry"]["items"][1]["inside"] = "air"
        config["geometry"]["items"][0]["surface"] = "black"
        self.simulate(config)
        for by, alike in (("solid", [0, 1, 2]), ("medium", [0, 1, 0]), ("surface", [0, 1, 1])):
            picture = self.draw(f"{AFAR} --tracks 0 --colour {by}")
            hues = [tuple(b // 4 for b in picture.at(x, 12)) for x in (10, 30, 50)]
            self.assertEqual([hues.index(hue) for hue in hues], alike, by)

    def test_a_hit_channel_has_the_colour_of_its_charge_or_time(self) -> None:
        self.simulate(three_sensors())
        least, second, most = (0x4A, 0x38, 0xC8), (0x96, 0x2E, 0xC4), (0xFF, 0xFA, 0x82)
        for options, colours in (
            ("--range 10,30", [most, least]),
            ("--range 20,220 --event all", [second, least]),
            ("--range 1,100 --event 1 --colour time", [(0xFF, 0xF0, 0x46), (0x5F, 0x32, 0xB4)]),
        ):
            picture = self.draw(f"{AFAR} {options}")
            self.assertEqual([picture.at(10, 12), picture.at(30, 12)], colours, options)
            self.assertLess(max(picture.at(50, 12)) - min(picture.at(50, 12)), 30)

    def test_the_legend_has_the_scale(self) -> None:
        self.simulate(three_sensors())
        picture = self.draw("run.h5 --size 320x200 --samples 1 --tracks 0")
        bar = [c for y in range(200) if (c := picture.at(309, y)) != SKY]
        self.assertTrue({(0xFF, 0xFA, 0x82)} <= set(bar) and len(bar) >= 90)

    def test_tracks_have_their_wavelength_and_hide_behind_solids(self) -> None:
        items = [box("screen", [0, -100, 0], [100, 10, 100], surface="black")]
        items += [ball("end", [450, 0, 0], 10, surface="black")]
        sources = [beam([-450, 0, 0], [1, 0, 0], 1)]
        self.simulate(detector(items, sources, output={"save": ["tracks"]}))
        view = f"run.h5 {FRONT.replace('101x100', '321x201')} --samples 1"
        shown, plain = self.draw(view), self.draw(f"{view} --tracks 0")
        self.assertEqual((plain.middle(), plain.at(110, 100)), (shown.middle(), SKY))
        red, green, blue = (a - b for a, b in zip(shown.at(110, 100), SKY))
        self.assertGreater(green, 2 * max(red, blue))

    def test_faults_and_lost_photons_are_marked(self) -> None:
        def middle_of(picture: Picture, paint: Colour) -> tuple[float, float]:
            near = [p for p in picture.drawn() if math.dist(picture.at(*p), paint) < 60]
            return sum(x for x, _ in near) / len(near), sum(y for _, y in near) / len(near)

        wrong = box("wrong", [200, 0, 100], [100, 100, 100], outside="glass")
        sources = [beam([-300, 0, 100], [1, 0, 0], 1)]
        config = detector([{**wrong, "inside": "air"}], sources, output={"save": ["photons"]})
        config["geometry"]["items"] += [
            ball("lamp", [-300, 0, 100], 30, inside="air", outside="air")
        ]
        config["run"] = {"max_lost_fraction": 1}
        self.assertEqual(self.simulate(config)["fates"]["lost"], 1)
        place = middle_of(self.draw(f"run.h5 {FRONT} --mark lost"), (0xFF, 0x50, 0xDC))
        self.assertLess(math.dist(place, (65, 39.5)), 1)

        (self.folder / "open.obj").write_text(OPEN_BOX)
        self.configure(detector([{"name": "open", "mesh": "open.obj", "inside": "glass"}], []))
        place = middle_of(self.draw(f"{FRONT} --mark faults"), (0xFF, 0x3C, 0x3C))
        self.assertLess(math.dist(place, (54, 45)), 8)
        self.assertIn("is not closed", self.said["warnings"][0])

    def test_lit_walls_have_shadows_and_mirrors_show_them(self) -> None:
        items = [
            box("wall", [0, 10, 0], [900, 20, 900], surface="black"),
            box("shade", [0, -400, -100], [200, 2, 200], surface="black"),
            box("mirror", [0, -2000, 0], [900, 2, 900], surface="mirror"),
        ]
        lamp: Json = {"type": "cone", "position": [0, -800, 0], "direction": [0, 1, 0]}
        lamp |= {"half_angle": 38, "photons": 1000, "wavelength": 660}
        self.configure(detector(items, [lamp]))
        lit = "--lit --photons 2e5 --samples 1 --size 40x40 --no-legend --hide shade --opacity m*=1"
        direct = self.draw(f"{lit} --position 0,-1000,0 --target 0,0,0 --fov 45")
        mirrored = self.draw(f"{lit} --position 0,-1000,0 --target 0,-2000,0 --fov 15.7")
        for picture in (direct, mirrored):
            light, shadow = picture.at(20, 10), picture.at(20, 30)
            self.assertGreater(light[0], 3 * shadow[0])
            self.assertGreater(light[0], 1.8 * light[2])

    def test_a_lit_ball_of_glass_turns_the_scene_over(self) -> None:
        items = [box("wall", [0, 2000, 0], [4000, 20, 4000], surface="black")]
        lamp: Json = {
            "type": "disc",
            "position": [0, 1900, 1000],
            "direction": [0, 1, 0],
            "radius": 900,
        }
        lamp |= {"photons": 1000, "wavelength": 520}
        self.configure(detector([*items, ball("lens", [0, -500, 0], 100)], [lamp]))
        picture = self.draw(f"{FRONT} --lit --photons 5e4 --samples 4")
        self.assertGreater(picture.at(50, 15)[1], 2 * picture.at(50, 85)[1])
        self.assertGreater(picture.at(50, 60)[1], 2 * picture.at(50, 40)[1])

    def test_a_given_tree_is_drawn(self) -> None:
        config = str(ROOT / "tests/data/configs_format1/converted.json")
        self.assertGreater(len(self.draw("--size 64x40 --no-legend", config).drawn()), 300)
        self.assertEqual(self.draw("--size 64x40 --no-legend --hide *", config).drawn(), [])

    def test_every_backend_gives_the_same_bytes(self) -> None:
        self.simulate(three_sensors())
        usable = [b["name"] for b in self.result("info")["backends"] if b["devices"]]
        for mode in ("", "--lit --photons 1000"):
            options = f"run.h5 --size 64x40 {mode} --backend"
            pictures = [self.draw(f"{options} {name}").pixels for name in ["serial", *usable]]
            self.assertTrue(all(pixels == pictures[0] for pixels in pictures))

    def test_bad_input_is_refused_and_writes_nothing(self) -> None:
        self.simulate(three_sensors())
        for options, cause in (
            ("--size 0x5", "--size: expected WIDTHxHEIGHT"),
            ("--size 99999999999x5", "--size: expected"),
            ("--position 1,2", "expected X,Y,Z"),
            ("--position 1,2,nan", "expected X,Y,Z"),
            ("--position -1,2,3 --target -1,2,3", "at its target"),
            ("--fov 180", "--fov"),
            ("--cut 0,0,0,1", "normal is 0"),
            ("--hide lefts", '"left"'),
            ("--opacity left=2", "from 0 to 1"),
            ("--colour time", "needs a run"),
            ("--mark lost", "needs a run"),
            ("run.h5 --event 2", "has 2 events"),
            ("run.h5 --range 3,3", "below"),
            ("run.h5 --set /geometry/items/0/surface='\"black\"'", "has 3 channels"),
            ("config.json", "config.json"),
        ):
            words = ["render", "config.json", *shlex.split(options), "-o", "a.png"]
            self.assert_refused(words, cause)
        self.assert_refused(["render", "config.json"], "-o FILE")
        self.assert_refused(["render", "config.json", "run.h5", "-o", "run.h5"], "run.h5")
        self.assertEqual(sorted(p.name for p in self.folder.iterdir()), ["config.json", "run.h5"])


if __name__ == "__main__":
    unittest.main()
