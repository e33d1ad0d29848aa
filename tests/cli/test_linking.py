import re
import subprocess
import unittest

from harness import BUILD, PROGRAM

BINARIES = [PROGRAM, *BUILD.glob("libswarmfit*.so"), *BUILD.glob("python/swarmfit/_core*.so")]


def headers_of(binary):
    return subprocess.check_output(["objdump", "--private-headers", binary], text=True)


class Linking(unittest.TestCase):
    def test_no_library_is_looked_for_in_the_current_folder(self):
        for binary in BINARIES:
            for path in re.findall(r"R(?:UN)?PATH +(.*)", headers_of(binary)):
                for folder in path.split(":"):
                    self.assertRegex(folder, r"^(/|\$ORIGIN)", binary)

    def test_the_openmp_of_pytorch_2_5_is_enough(self):
        self.assertNotRegex(headers_of(BUILD / "libswarmfit.so"), r"OMP_[5-9]")


if __name__ == "__main__":
    unittest.main()
