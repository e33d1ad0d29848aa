"""Released jobs, models and inputs still mean what they did."""

import json
import math
import random
import unittest

from harness import read_rows
from samples import HERE, SampleTest

JOBS = HERE / "jobs"
SETTINGS = {
    "device": "auto reference cpu",
    "threads": "auto",
    "precision": "auto float32 float64",
    "polish": "auto true false",
    "swarm.strategy": "auto plain",
    "swarm.particles": "auto",
    "swarm.iterations": "auto",
    "swarm.restarts": "auto",
    "swarm.rule": "auto inertia constriction fully_informed comprehensive competitive",
    "swarm.inertia": "auto 0.5",
    "swarm.cognitive": "auto",
    "swarm.social": "auto",
    "swarm.max_velocity": "auto",
    "swarm.topology": "auto global ring von_neumann random",
    "swarm.boundary": "auto clamp reflect wrap",
    "stop.stall": "auto off false",
    "minimize.function": "sphere rastrigin rosenbrock ackley griewank",
}
WORDS = {
    "function.yaml": SETTINGS,
    "arrays.yaml": {"fit.loss": "squares huber poisson"},
    "pose.yaml": {
        "pose.format": "auto csv",
        "pose.model.units": "mm cm m in",
        "pose.model.axes": "y_down y_up z_up",
        "pose.camera.focal_px": "auto",
        "pose.camera.cx": "auto",
        "pose.camera.cy": "auto",
        "pose.search": "auto all",
        "pose.shape": "auto all",
        "pose.noise_px": "auto",
        "pose.loss": "cauchy huber squares",
        "pose.angles": "swarmfit aflw openface",
    },
}
AS_IN_PYTHON = """sin cos tan asin acos atan sinh cosh tanh asinh atanh exp expm1 log log1p log2
    log10 sqrt floor ceil erf erfc"""
FORMULAS = {f"{name}(a)": getattr(math, name)(0.3) for name in AS_IN_PYTHON.split()} | {
    "arcsin(a) + 2*arccos(a) + 4*arctan(a)": math.asin(0.3)
    + 2 * math.acos(0.3)
    + 4 * math.atan(0.3),
    "acosh(b) + ln(b) + cbrt(b)": math.acosh(2) + math.log(2) + 2 ** (1 / 3),
    "atan2(a, b) + pow(a, b) + hypot(a, b)": math.atan2(0.3, 2) + 0.09 + math.hypot(0.3, 2),
    "abs(-a) + sign(-b) + round(b + 0.5) + mod(-a, b)": 0.3 - 1 + 3 + 1.7,
    "min(a, b, 1) + 10*max(a, b, 1)": 20.3,
    "if(a < b, 1, 2) + where(a > b, 10, 20)": 21,
    "v = [a, b, 4]; sum(v) + prod(v) + mean(v) + min(v) + max(v) + len(v)": 18.1,
    "v = range(1, 6); norm(v[2:4]) + dot(v[::2], range(3)) + v[-1]": 23,
    "(a <= b) + (a >= b) + (a == b) + (a != b) + (0 < a < b)": 3,
    "(a and not b) + (a or b) + (a && b) + (a || 0)": 3,
    "-b^2 + b**3/4 + pi + e": -2 + math.pi + math.e,
    "π × b² − a · (a ≤ b) · (b ≥ a)": 4 * math.pi - 0.3,  # noqa: RUF001
}


def landmark_files(pixels):
    """The same face in each format that can hold its number of points."""
    flat = [value for point in pixels for value in point]
    scored = [value for point in pixels for value in (*point, 1)]
    numbers = range(len(pixels))

    def line(values, separator=","):
        return separator.join(map(str, values)) + "\n"

    parts = "".join(f"<part name='{i}' x='{x}' y='{y}'/>" for i, (x, y) in enumerate(pixels))
    points = "".join(f"{x + 1} {y + 1}\n" for x, y in pixels)
    celeba = "lefteye righteye nose leftmouth rightmouth"
    return {
        "csv": line(flat),
        "pts": f"version: 1\nn_points: {len(pixels)}\n{{\n{points}}}\n",
        "dlib": f"<dataset><images><image file='a'><box>{parts}</box></image></images></dataset>",
        "openface": line(["frame,confidence,success", *(f"x_{i},y_{i}" for i in numbers)])
        + line([1, 1, 1, *flat]),
        "celeba": line([f"{name}_x {name}_y" for name in celeba.split()], " ")
        + line(["a.jpg", *flat], " "),
        "wflw": line([*flat, "a.jpg"], " "),
        "coco": json.dumps({"annotations": [{"image_id": 1, "keypoints": scored}]}),
        "openpose": json.dumps({"people": [{"face_keypoints_2d": scored}]}),
        "mediapipe": line(value for x, y in pixels for value in (x / 640, y / 480)),
    }


class Jobs(SampleTest):
    def test_each_gives_its_columns_in_order_and_its_result(self):
        jobs = sorted(JOBS.glob("*.yaml"))
        self.assertGreater(len(jobs), 7)
        for job in jobs:
            rows = self.rows("run", job, "--threads", "1")
            for row, released in zip(
                rows, read_rows(job.with_suffix(".csv").read_text()), strict=True
            ):
                with self.subTest(job.name):
                    self.assertEqual(list(row)[: len(released)], list(released))
                    for name in ("iterations", "stop"):
                        released.pop(name, None)
                    self.assert_close(row, released, 0.02 if "yaw_deg" in row else 1e-3)

    def test_every_word_of_a_key(self):
        for job, keys in WORDS.items():
            for key, words in keys.items():
                for word in words.split():
                    with self.subTest(key, word=word):
                        checked = self.swarmfit("check", JOBS / job, "--set", f"{key}={word}")
                        shown = r"\S" if word in ("auto", "all", "false") else f"{word}\n"
                        self.assertRegex(checked.stdout, rf"(?m)^ *{key.split('.')[-1]}:\s+{shown}")

    def test_every_function_and_operator(self):
        job = self.write("job.yaml", "minimize: {formula: a, parameters: {a: 0.3, b: 2}}")
        for formula, value in FORMULAS.items():
            with self.subTest(formula):
                flags = ["--set", f"minimize.formula='{formula}'", "--set", "swarm.restarts=0"]
                (row,) = self.rows("run", job, *flags)
                self.assertAlmostEqual(float(row["cost"]), value)

    def test_every_landmark_format(self):
        draws = random.Random(1)
        counts = {"celeba": 5, "wflw": 98, "mediapipe": 468, "openpose": 70}
        for name in landmark_files([]):
            points = [[draws.uniform(-50, 50) for _ in "xyz"] for _ in range(counts.get(name, 8))]
            pixels = [(320 + 600 * x / (z + 500), 240 + 600 * y / (z + 500)) for x, y, z in points]
            self.write("model.csv", "x,y,z\n" + "".join(f"{x},{y},{z}\n" for x, y, z in points))
            self.write("face", landmark_files(pixels)[name])
            flags = ["--image-size", "640x480", "--focal", "600", "--model", "model.csv"]
            for word in (name, "auto"):
                with self.subTest(name, format=word):
                    (row,) = self.rows("pose", "face", *flags, "--set", f"pose.format={word}")
                    self.assertAlmostEqual(float(row["tz_mm"]), 500, delta=0.01)
                    self.assertAlmostEqual(float(row["tx_mm"]), 0, delta=0.01)

    def test_every_key_of_a_calibration(self):
        sizes = ["image_width: 640\nimage_height: 480", "width: 640\nheight: 480"]
        sizes += ["image_size: [640, 480]", "resolution: [640, 480]", sizes[0]]
        matrices = ["camera_matrix", "intrinsic_matrix", "mtx", "K", "K"]
        lenses = ["distortion_coefficients", "dist_coeffs", "distortion", "dist", "D"]
        wanted = self.rows("run", JOBS / "mesh.yaml")
        for size, matrix, lens in zip(sizes, matrices, lenses, strict=True):
            text = f"{size}\n{matrix}: [600, 0, 320, 0, 600, 240, 0, 0, 1]\n{lens}: [0.1, 0, 0, 0]"
            key = f"pose.camera.file={self.folder / self.write('camera.yml', text)}"
            with self.subTest(text):
                self.assertEqual(self.rows("run", JOBS / "mesh.yaml", "--set", key), wanted)


if __name__ == "__main__":
    unittest.main()
