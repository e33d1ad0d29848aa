import subprocess
import unittest

from harness import BUILD


class InstructionSets(unittest.TestCase):
    def test_no_wide_function_can_stand_in_for_a_narrow_one(self):
        """The linker keeps one copy of each weak symbol, from whichever object it meets first."""
        folder = BUILD / "src/backends/simd/CMakeFiles"
        objects = list(folder.glob("swarmfit_avx*.dir/**/*.o"))
        if not objects:
            self.skipTest("only the baseline is built for this processor")
        for path in objects:
            name = path.relative_to(folder).parts[0].removesuffix(".dir").removeprefix("swarmfit_")
            symbols = subprocess.check_output(["nm", "--demangle", path], text=True).splitlines()
            self.assertEqual([s for s in symbols if " W " in s and f"::{name}::" not in s], [])


if __name__ == "__main__":
    unittest.main()
