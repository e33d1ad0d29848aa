"""Runs the manual's examples. Those in C++ need an installed package: see tests/package."""

import os
import re
import shutil
import subprocess
import sys
import unittest

import numpy as np
from harness import BUILD, GUIDE, PAGES, ROOT, ProgramTest, code_blocks


def commands(code):
    """Those that are quick, and need nothing but this build."""
    pattern = r"^(?:(?:build/)?swarmfit (?!bench)|python3 examples/)(?:.*\\\n)*.*"
    return re.findall(pattern, code, re.M)


class Examples(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "data", self.folder, dirs_exist_ok=True)
        for folder in (ROOT / "configs", ROOT / "data", ROOT / "examples"):
            (self.folder / folder.name).symlink_to(folder)
        (self.folder / "build").symlink_to(BUILD)
        self.stand_in_for_the_readers_files()

    def stand_in_for_the_readers_files(self):
        for name in ("landmarks.csv", "clip.csv"):
            shutil.copy(ROOT / "data/faces.csv", self.folder / name)
        points = np.loadtxt(ROOT / "data/face.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))
        for name in ("bracket.obj", "canonical_face_model.obj"):
            np.savetxt(self.folder / name, points * [0.1, -0.1, -0.1], fmt="v %g %g %g")
        pixels = np.loadtxt(
            ROOT / "data/faces.csv", delimiter=",", skiprows=1, usecols=range(1, 137)
        )
        np.savetxt(self.folder / "corners.csv", pixels[:, :10], delimiter=",")
        np.savetxt(self.folder / "mesh.csv", pixels / ([640, 480] * 68), delimiter=",")

    def succeed(self, *command):
        path = {"PATH": f"{BUILD}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | path, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def each(self, language):
        pages = [page for page in PAGES if page not in GUIDE]
        blocks = [(page.name, code) for page in pages for code in code_blocks(page, language)]
        self.assertGreater(len(blocks), 2)
        return blocks

    def test_jobs(self):
        for page, code in self.each("yaml"):
            with self.subTest(page, code=code):
                self.succeed("swarmfit", "run", self.write("job.yaml", code))

    def test_python(self):
        for page, code in self.each("python"):
            with self.subTest(page, code=code):
                self.succeed(sys.executable, self.write("example.py", code))

    def test_commands(self):
        for page, code in self.each("sh"):
            for line in commands(code):
                with self.subTest(page, line=line):
                    self.succeed("bash", "-c", line)

    def test_the_guide_prints_what_it_shows(self):
        """A page's jobs are named in their first line, and its Python blocks are one program."""
        self.assertGreater(len(GUIDE), 2)
        for page in GUIDE:
            with self.subTest(page.name):
                for job in code_blocks(page, "yaml"):
                    self.write(job.split()[1], job)
                for line in commands("".join(code_blocks(page, "sh"))):
                    self.succeed("bash", "-c", line)
                program = self.write("page.py", "".join(code_blocks(page, "python")))
                shown = "".join(code_blocks(page, "text"))
                self.assertEqual(self.succeed(sys.executable, program), shown)

    def test_the_index_lists_every_page(self):
        index = ROOT / "docs/README.md"
        listed = {index.parent / target for target in re.findall(r"\]\((.*?)\)", index.read_text())}
        self.assertEqual(set(PAGES) - listed, {ROOT / "README.md", index})

    def test_links(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text()):
                with self.subTest(page.name, target=target, anchor=anchor):
                    linked = page.parent / target if target else page
                    self.assertTrue(linked.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
                        anchors = [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
                        self.assertIn(anchor, anchors)


if __name__ == "__main__":
    unittest.main()
