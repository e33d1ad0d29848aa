"""Arrays of PyTorch and JAX on a GPU. These tests skip without one, or without those packages."""

import importlib.util
import unittest

import numpy as np
from harness import ROOT, ProgramTest, has_gpu

import swarmfit

DECAY = "a*exp(-t/tau)"
BOUNDS = {"a": (0, 10), "tau": (0.1, 50)}
T = np.arange(20.0)
TAUS = np.linspace(1, 20, 120_001)
Y = (3 * np.exp(-T / TAUS[:, None])).astype(np.float32)
CAMERA = {"image_size": (640, 480), "focal_px": 600}


def needs(package):
    return unittest.skipUnless(
        has_gpu() and importlib.util.find_spec(package), f"needs a GPU and {package}"
    )


@needs("torch")
class Torch(ProgramTest):
    def setUp(self):
        super().setUp()
        self.torch = importlib.import_module("torch")

    def on_gpu(self, array):
        return self.torch.from_numpy(array).cuda()

    def assert_same(self, on_gpu, on_host):
        self.assertEqual(list(on_gpu), list(on_host))
        for name, wanted in on_host.items():
            found = on_gpu[name]
            if wanted.dtype.kind != "U":
                self.assertEqual(found.__dlpack_device__(), (2, 0))
                found = self.torch.from_dlpack(found).cpu().numpy()
            np.testing.assert_array_equal(found, wanted)

    def test_a_fit_is_that_of_the_same_numbers_on_the_host(self):
        wanted = swarmfit.fit(DECAY, {"t": T}, Y, BOUNDS, device="cuda")
        np.testing.assert_allclose(wanted["tau"], TAUS, rtol=1e-5)
        t, y = self.on_gpu(T), self.on_gpu(Y).requires_grad_()
        for curves in y, y.T.contiguous().T:
            self.assert_same(swarmfit.fit(DECAY, {"t": t}, curves, BOUNDS, on_device=True), wanted)

    def test_flaws_in_a_stack_are_found_on_the_gpu(self):
        y = Y.copy()
        y[70_000, 3], y[70_001, 3], y[70_002, 1:] = np.nan, np.inf, np.nan
        with self.assertWarnsRegex(UserWarning, "curve 70001 has an infinite"):
            table = swarmfit.fit(DECAY, {"t": T}, self.on_gpu(y), BOUNDS)
        self.assertEqual(list(table["status"][70_000:70_003]), ["ok", "bad_row", "too_few_points"])
        np.testing.assert_allclose(table["tau"][:70_001], TAUS[:70_001], rtol=1e-5)

    def test_many_faces_are_those_of_decoded_numbers(self):
        file = ROOT / "data/faces.csv"
        faces = np.loadtxt(file, delimiter=",", skiprows=1, usecols=range(1, 137), dtype=np.float32)
        faces = np.resize(faces, (110_000, 136))
        faces[50_000, 0], faces[50_001, 1], faces[50_002, :2] = np.nan, np.inf, (np.inf, np.nan)
        with self.assertWarnsRegex(UserWarning, "face 50001 has an infinite"):
            wanted = swarmfit.pose(faces.astype(">f4"), **CAMERA, device="cuda")
        self.assertEqual(list(wanted["status"][50_000:50_003]), ["ok", "bad_row", "ok"])
        with self.assertWarnsRegex(UserWarning, "face 50001 has an infinite"):
            self.assert_same(swarmfit.pose(self.on_gpu(faces), **CAMERA, on_device=True), wanted)

    def test_it_waits_for_the_stream_that_makes_the_array(self):
        y = self.on_gpu(Y[:100])
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            self.torch.cuda._sleep(300_000_000)
            table = swarmfit.fit(DECAY, {"t": T}, 2 * y, BOUNDS)
        np.testing.assert_allclose(table["a"], 6, rtol=1e-5)

    def test_a_column_outlives_its_table(self):
        table = swarmfit.fit(DECAY, {"t": T}, Y[:100], BOUNDS, on_device=True)
        taus = self.torch.from_dlpack(table["tau"])
        del table
        swarmfit.fit(DECAY, {"t": T}, Y[-100:], BOUNDS, on_device=True)
        np.testing.assert_allclose(taus.cpu(), TAUS[:100], rtol=1e-5)

    def test_faces_from_an_array_and_from_a_file_of_unknown_length(self):
        file = ROOT / "data/faces.csv"
        faces = np.loadtxt(file, delimiter=",", skiprows=1, usecols=range(1, 137))
        saving = {"checkpoint": self.folder / "work.ckpt", "device": "cuda"}
        wanted = swarmfit.pose(faces, **CAMERA, **saving)
        resumed = swarmfit.pose(self.on_gpu(faces), **CAMERA, **saving, resume=True, on_device=True)
        self.assert_same(resumed, wanted)

        header, *rows = file.read_text().splitlines()
        file = self.folder / self.write("many.csv", "\n".join([header, *rows * 2000]))
        wanted = swarmfit.pose(file, **CAMERA, device="cpu")
        self.assert_same(swarmfit.pose(file, **CAMERA, device="cpu", on_device=True), wanted)

    def test_a_table_of_problems(self):
        centres = np.random.default_rng(1).uniform(-1, 1, (140_000, 2))
        problem = "sum((x - c)^2)", {"x": {"min": -2, "max": 2, "size": 2}}
        wanted = swarmfit.minimize(*problem, each={"c": centres}, device="cuda", threads=1)
        np.testing.assert_allclose(wanted["x[1]"], centres[:, 1], atol=1e-6)
        each = {"c": self.on_gpu(centres)}
        self.assert_same(swarmfit.minimize(*problem, each=each, on_device=True), wanted)


@needs("jax")
class Jax(unittest.TestCase):
    def test_there_and_back(self):
        jax = importlib.import_module("jax")
        with jax.enable_x64(True):
            table = swarmfit.fit(DECAY, {"t": T}, jax.numpy.array(Y[:99]), BOUNDS, on_device=True)
            np.testing.assert_allclose(jax.numpy.from_dlpack(table["tau"]), TAUS[:99], rtol=1e-5)


class Anywhere(unittest.TestCase):
    @unittest.skipIf(has_gpu(), "needs a machine without a GPU")
    def test_results_on_a_gpu_need_one(self):
        with self.assertRaisesRegex(swarmfit.MachineError, "no GPU is usable"):
            swarmfit.fit(DECAY, {"t": T}, Y[:2], BOUNDS, on_device=True, device="cpu")

    def test_one_minimum_stays_on_the_host(self):
        with self.assertRaisesRegex(swarmfit.InputError, "on_device needs a table"):
            swarmfit.minimize("x^2", {"x": (-1, 1)}, on_device=True)


if __name__ == "__main__":
    unittest.main()
