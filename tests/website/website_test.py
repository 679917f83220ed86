"""Tests the website that `./quickstart site` has built, from file://, in Chromium. `.ci/site` runs this."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

ROOT = Path(__file__).resolve().parents[2]
SITE = ROOT / "build/site"
LESSON = SITE / "samples/basics/hello/README.html"
PHONE = 390


class InChromium(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.take_faults(), [])

    def test_a_request_to_a_host_would_be_noticed(self) -> None:
        with socket.socket() as ours, tempfile.TemporaryDirectory() as folder:
            ours.bind(("127.0.0.1", 0))
            address = f"http://127.0.0.1:{ours.getsockname()[1]}/font.css"
            Path(folder, "page.html").write_text(f'<link rel="stylesheet" href="{address}">')
            self.browser.open(Path(folder, "page.html"))
        self.assertIn(f"a request for {address}", self.browser.take_faults())

    def test_a_wait_outlasts_changes_of_page(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.html")
            page.write_text("<script>n = +location.search.slice(1); if (n > 0) location.search = n - 1</script>")
            self.browser.open(page)
            self.browser.evaluate("location.search = 60")
            self.assertTrue(self.browser.wait_for("location.search == '?0' && document.readyState == 'complete'"))

    def test_search_finds_a_lesson_and_a_term(self) -> None:
        self.browser.open(SITE / "index.html")
        self.browser.evaluate("box = document.querySelector('.sidebar-search'); box.value = 'bank conflict'")
        self.browser.evaluate("box.form.submit()")
        self.browser.wait_for("document.querySelector('.search-summary')?.textContent")
        found = self.browser.evaluate("[...document.querySelectorAll('ul.search a')].map(link => link.href)")
        self.assertIn((SITE / "docs/glossary.html").as_uri() + "#bank-conflict", found[:3])
        self.assertIn((SITE / "samples/kernels/transpose/README.html").as_uri(), [url.split("#")[0] for url in found])

    def test_the_lessons_are_in_the_order_of_the_path(self) -> None:
        self.browser.open(LESSON)
        links = self.browser.evaluate("[...document.querySelectorAll('.sidebar-tree a')].map(a => a.href).join()")
        lesson = re.compile(r"samples/\w+/\w+(?=/README)")
        rows = [line for line in (ROOT / "docs/samples.md").read_text().splitlines() if line.startswith("|")]
        self.assertEqual(lesson.findall(links), [path for row in rows for path in lesson.findall(row)[:1]])

    def test_a_lesson_has_its_source_beside_it(self) -> None:
        self.browser.open(LESSON)
        self.assertIn("__global__", self.browser.evaluate("document.querySelector('.source').innerText"))
        left = self.browser.evaluate("document.querySelector('.source').getBoundingClientRect().left")
        self.assertLessEqual(self.browser.evaluate("document.querySelector('h1').getBoundingClientRect().right"), left)

    def test_the_theme_follows_the_system(self) -> None:
        for theme, is_dark in (("light", False), ("dark", True)):
            self.browser.open(LESSON, theme=theme)
            colour = self.browser.evaluate("getComputedStyle(document.body).backgroundColor")
            self.assertEqual(max(map(int, re.findall(r"\d+", colour))) < 128, is_dark)

    def test_pages_fit_a_phone(self) -> None:
        for page in (SITE / "index.html", LESSON, LESSON.parent / "exercise/README.html", SITE / "docs/samples.html"):
            self.browser.open(page, width=PHONE)
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), PHONE, page)


class Files(unittest.TestCase):
    def test_no_page_loads_anything_from_a_host(self) -> None:
        loads = re.compile(r"""(?: src=|<link[^>]* href=|url\(|@import )["']?(?:https?:)?//\S*""")
        for file in (*SITE.rglob("*.html"), *SITE.rglob("*.css")):
            self.assertEqual(loads.findall(file.read_text()), [], file)

    def test_each_exercise_has_its_task_and_no_solution_or_answer(self) -> None:
        for starter in ROOT.glob("samples/*/*/exercise*/starter.cu"):
            folder = SITE / starter.parent.relative_to(ROOT)
            self.assertIn(f'href="{folder.name}/README.html"', (folder.parent / "README.html").read_text(), folder)
            self.assertTrue((folder / "README.html").exists(), folder)
            self.assertEqual([*folder.glob("solution*"), *folder.glob("answer*")], [])

    def test_broken_links_and_lost_pages_are_errors_and_spare_the_last_website(self) -> None:
        pages = {
            "README.md": "# Top\n\n| [Path](docs/samples.md) |\n\n[a](gone.md) [b](docs/samples.md#no-such-heading)\n",
            "docs/samples.md": "# Path\n\n| [one](../samples/topic/one/README.md) |\n",
            "docs/reference/README.md": "# Reference\n",
            "docs/unlisted.md": "# Unlisted\n",
            "samples/topic/one/README.md": "# one\n\n![c](gone.svg) [d](gone.cu)\n",
            "build/site/index.html": "the last website",
        }
        with tempfile.TemporaryDirectory(suffix=" with a space") as root:
            for name, text in pages.items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            environment = {**os.environ, "PYTHONPATH": str(ROOT / ".deps/site")}
            command = [sys.executable, str(ROOT / "scripts/website/build.py"), root]
            build = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            self.assertEqual(build.returncode, 1)
            for name in ("gone", "no-such-heading", "gone.svg", "gone.cu", "unlisted"):
                self.assertRegex(build.stderr, rf"{name}(\.md)?[ ':]")
            self.assertEqual(Path(root, "build/site/index.html").read_text(), "the last website")


if __name__ == "__main__":
    unittest.main()
