"""Each way to install swarmfit runs a pose job, outside the checkout. `make packages` runs this."""

import os
import re
import shutil
import subprocess
import sys
import unittest
import zipfile

from harness import BUILD, MPIRUN, ROOT, ProgramTest, code_blocks, read_rows

PACKAGES = BUILD / "packages"
JOB = "pose: {landmarks: faces.csv, camera: {width: 640, height: 480, focal_px: 600}}"
FROM_PYTHON = "import swarmfit; print(*swarmfit.run('job.yaml')['yaw_deg'].tolist())"
# With the build's own options, a compiler cache has the objects already.
SHARED = """CMAKE_CXX_COMPILER CMAKE_CUDA_ARCHITECTURES
  SWARMFIT_CUDA SWARMFIT_UNITY SWARMFIT_WARNINGS_AS_ERRORS"""
# These are compiled into the binaries.
INSIDE = ["libcereal", "libcli11", "libeigen3", "libfmt", "libxxhash", "nlohmann-json3"]
INSIDE += ["nvidia_cuda_runtime"] * bool(shutil.which("nvcc"))


def build_options():
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    pairs = [(line.partition(":")[0], line.partition("=")[2]) for line in lines]
    return [f"--config-settings=cmake.define.{k}={v}" for k, v in pairs if k in SHARED.split()]


class Packages(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "data/faces.csv", self.folder)
        self.wanted = self.rows("run", self.write("job.yaml", JOB))
        self.assertEqual({row["status"] for row in self.wanted}, {"ok"})

    def call(self, *command, code=0):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout if code == 0 else done.stdout + done.stderr

    def assert_command_works(self, program):
        launchers = [[]] + [[*MPIRUN, "-n", "2"]] * (BUILD / "libswarmfit_mpi.so").exists()
        for launcher in launchers:
            rows = read_rows(self.call(*launcher, program, "run", "job.yaml", "--output", "-"))
            self.assertEqual(rows, self.wanted)

    def assert_pip_installs(self, *arguments):
        self.call(sys.executable, "-m", "venv", "--without-pip", "env")
        python = self.folder / "env/bin/python"
        self.call(sys.executable, "-m", "pip", "--python", python, "install", *arguments)
        self.assert_command_works(self.folder / "env/bin/swarmfit")
        yaws = [float(yaw) for yaw in self.call(python, "-c", FROM_PYTHON).split()]
        self.assertEqual(yaws, [float(row["yaw_deg"]) for row in self.wanted])

    def test_the_wheel(self):
        for old in PACKAGES.glob("*.whl"):
            old.unlink()
        pip_wheel = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", self.folder]
        self.call(*pip_wheel, "--no-build-isolation", *build_options(), ROOT)
        self.call("auditwheel", "repair", "--wheel-dir", PACKAGES, *self.folder.glob("*.whl"))
        (wheel,) = PACKAGES.glob("*.whl")
        verdict = " ".join(self.call("auditwheel", "show", wheel).split())
        self.assertIn('consistent with the following platform tag: "manylinux_', verdict)
        self.assertEqual("-abi3-" in wheel.name, sys.version_info >= (3, 12))
        with zipfile.ZipFile(wheel) as files:
            names = files.namelist()
        self.assertLessEqual({"swarmfit/py.typed", "swarmfit/_core.pyi"}, {*names})
        bundled = re.findall(r"swarmfit\.libs/(\S+)-\w+\.so", " ".join(names))
        self.assertIn("libgomp", bundled)
        for name in [*bundled, *INSIDE, "nanobind"]:
            self.assertRegex(" ".join(names), rf"swarmfit/notices/{name}\d*\.txt")
        self.assert_pip_installs(wheel)

        (package,) = self.folder.glob("env/lib/*/site-packages/swarmfit")
        for binary in (package / "bin/swarmfit", *package.glob("_core*.so")):
            for line in self.call("ldd", binary).splitlines():
                if str(package) not in line:
                    self.assertRegex(line, r"linux|lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
                    self.assertNotRegex(line, "fmt|yaml|pugi|gomp|minizip|not found")
        for binary in "bin/swarmfit", "lib/libswarmfit.so":
            paths = self.call("patchelf", "--print-rpath", package / binary)
            self.assertIn("$ORIGIN/../../nvidia/cu13/lib", paths)

    def test_pip_from_git(self):
        self.assert_pip_installs(*build_options(), f"git+file://{ROOT}")

    def test_pip_names_missing_system_packages_in_one_line(self):
        hidden = [f"-Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_{x}=ON" for x in ("fmt", "yaml-cpp")]
        pip_wheel = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
        errors = self.call(*pip_wheel, "-Cbuild-dir=", *hidden, ROOT, code=1)
        self.assertRegex(errors, "sudo apt-get install libfmt-dev libyaml-cpp-dev\n")

    def test_the_deb(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (deb,) = self.folder.glob("*.deb")
        self.assertIn("libyaml-cpp", self.call("dpkg-deb", "--field", deb, "Depends"))
        self.call("dpkg-deb", "--extract", deb, "root")
        self.assert_command_works(self.folder / "root/usr/bin/swarmfit")
        for name in INSIDE:
            self.assertTrue(
                (self.folder / f"root/usr/share/doc/swarmfit/notices/{name}.txt").exists()
            )
        PACKAGES.mkdir(exist_ok=True)
        shutil.copy(deb, PACKAGES)

    def test_the_cmake_project_in_the_manual(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        for language in ("cmake", "cpp", "cuda"):
            for code in code_blocks(ROOT / "docs/reference/cpp.md", language):
                self.write(code.splitlines()[0].split()[1], code)
        prefix = f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}"
        self.call(
            "cmake", "-S", ".", "-B", "out", "-G", "Ninja", prefix, "-DCMAKE_CXX_FLAGS=-Werror"
        )
        self.call("cmake", "--build", "out")

        yaws = [float(line.split()[-1]) for line in self.call("out/poses").splitlines()]
        for yaw, row in zip(yaws, self.wanted, strict=True):
            self.assertAlmostEqual(yaw, float(row["yaw_deg"]), places=3)
        for program in ["valley", "ask_and_tell"] + ["functor"] * bool(shutil.which("nvcc")):
            self.assertLess(float(self.call(f"out/{program}").split()[-1]), 1e-8)
        self.assertEqual(self.call("out/growth"), "1024\n")
        self.assertEqual(self.call("out/live").split()[::2], ["ok"] * 3)


if __name__ == "__main__":
    unittest.main()
