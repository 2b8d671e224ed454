"""`meshc preview`, and the HTML report in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
import urllib.parse

from PIL import Image
from support import MeshcTest, ball, cube, land, mqo

BACKGROUND = (52, 58, 70)

# Added to the page: uses its controls, and leaves what it saw in the title.
DRIVER = """<script>
addEventListener("load", () => {
  const rows = () => [...document.querySelectorAll("tbody tr")].filter((row) => !row.hidden);
  const names = () => rows().map((row) => row.cells[1].textContent);
  const seen = {names: names(), widths: [...document.images].map((image) => image.naturalWidth), attacked: "attacked" in window};
  seen.messages = rows().map((row) => row.cells[8].textContent).join();
  seen.sorted = [0, 1].map(() => (document.querySelectorAll("th")[3].click(), names()));
  filter.value = "FAILED";
  filter.dispatchEvent(new Event("input"));
  document.title = encodeURIComponent(JSON.stringify({...seen, filtered: names()}));
});
</script>"""


class PreviewTest(MeshcTest):
    def picture(self, *options):
        self.meshc("preview", "out.meshpack", "-o", "a.png", "--size", 64, *options)
        with Image.open(self.folder / "a.png") as image:
            return image.convert("RGB")

    def test_each_view_shows_its_side(self):
        sides = dict(front=(0, 0, 2), back=(0, 0, -2), left=(-2, 0, 0), right=(2, 0, 0), top=(0, 2, 0), bottom=(0, -2, 0))
        cubes = [cube(name, at=at, each=f"M({number})") for number, (name, at) in enumerate(sides.items())]
        self.build(mqo(*cubes, materials=[f'"m" shader(1) col({n / 5} 1 0 1)' for n in range(6)]))
        self.assertEqual([self.picture("--view", name).getpixel((32, 32)) for name in sides], [(51 * n, 255, 0) for n in range(6)])
        self.assertEqual(self.picture().getpixel((0, 0)), BACKGROUND)

    def test_sheet_is_each_level_in_turn(self):
        self.build(mqo(ball(), materials=['"m"']), "--lod", "0.3,0.05")
        sheet = self.picture("--sheet")
        tiles = [sheet.crop((64 * level, 0, 64 * level + 64, 64)).tobytes() for level in range(3)]
        self.assertEqual((sheet.size, tiles), ((192, 64), [self.picture("--lod", level).tobytes() for level in range(3)]))
        self.assertNotEqual(tiles[0], tiles[2])
        self.meshc("preview", "out.meshpack", "-o", "a.png", "--lod", 3, status=2)

    def test_shared_edges_are_covered_once(self):
        flat = re.sub(r"^(\t\t\d+) [\d.]+ ", r"\1 0 ", land(9, each="M(0)"), flags=re.MULTILINE)
        self.build(mqo(flat, materials=['"m" shader(1) col(1 1 1 0.4)']))
        self.assertEqual({color for _, color in self.picture().getcolors()}, {BACKGROUND, (133, 137, 144)})


class ReportPageTest(MeshcTest):
    def test_in_a_browser(self):
        attack = "<img src=x onerror=window.attacked=1>&amp;"
        self.write("in/a.mqo", mqo(ball(), materials=[f'"</script>{attack}" tex("none.png")']))
        self.write(f"in/b {attack}.mqo", mqo(cube()))
        self.write("in/c.mqo", "")
        self.write("in/d.mqo", mqo(land(30)))
        self.meshc("build", "in", "-o", "out", "--lod", "auto", "--report", "report.html", status=1)
        page = (self.folder / "report.html").read_text()
        self.assertNotRegex(page, r'(src|href)="(?!data:)')

        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split()
        flags += ["--no-sandbox"] * (os.geteuid() == 0) + [f"--user-data-dir={self.folder}/profile", "--dump-dom"]
        shown = subprocess.run([shutil.which("chromium"), *flags, self.write("driven.html", page + DRIVER).as_uri()], capture_output=True, text=True, timeout=120)
        seen = json.loads(urllib.parse.unquote(re.search("<title>(.*)</title>", shown.stdout)[1]))
        a, b, c, d = seen["names"]
        self.assertEqual((b, seen["attacked"], seen["widths"]), (f"in/b {attack}.mqo", False, [112] * 3))
        self.assertIn(f'"</script>{attack}" uses "none.png"', seen["messages"])
        self.assertEqual((seen["sorted"], seen["filtered"]), ([[c, b, a, d], [d, a, b, c]], [c]))
