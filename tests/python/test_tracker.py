import os
import re
import signal
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np
from harness import PROGRAM, ROOT, ProgramTest, devices, read_rows
from heads import MEAN, SIZE, angles_of, clip, degrees_between, project, shaking, still

import swarmfit

sys.path.append(str(ROOT / "examples"))
import webcam

DEVICES = devices()
HEADER = ",".join(f"{axis}{i}" for i in range(68) for axis in "xy")
LIVE = ["pose", "-", "--image-size", "640x480", "--focal", "600", "--live"]


def tracker(**keys):
    return swarmfit.Tracker(SIZE, **{"focal_px": 600, **keys})


def follow(faces, times=None, **keys):
    own = tracker(**keys)
    rows = [own.update(*pair) for pair in zip(faces, times or [None] * len(faces), strict=True)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def jitter(table):
    return rms(degrees_between(angles_of(table)[1:], angles_of(table)[:-1]))


def line_of(face):
    return ",".join("" if np.isnan(x) else repr(float(x)) for x in face.ravel())


class Live(unittest.TestCase):
    def test_it_is_the_live_job_and_uses_only_the_past(self):
        faces, _ = clip(shaking)
        whole = swarmfit.pose(faces, SIZE, focal_px=600, live=True)
        start = follow(faces[:20])
        self.assertEqual(list(start), list(whole))
        for name, column in start.items():
            np.testing.assert_array_equal(column, whole[name][:20], name)

    def test_a_cut_is_as_that_frame_alone(self):
        before, _ = clip(still, frames=30, noise=0.5)
        for motion, seed in ((lambda _: ((-50, 15, -20), (-100, 40, 500)), 1), (still, 7)):
            after, truth = clip(motion, frames=10, seed=seed, noise=0.5)
            alone = angles_of(swarmfit.pose(after, SIZE, focal_px=600))
            for device in DEVICES:
                found = angles_of(follow([*before, *after], device=device))[30:]
                self.assertLess(degrees_between(found[0], alone[0]), 0.05)
                self.assertLess(degrees_between(found, truth).max(), 1.5)

    def test_another_person_in_nearly_the_same_pose_starts_anew(self):
        before, _ = clip(still)
        for seed in range(2, 8):
            after, _ = clip(lambda _: ((30, -5, 0), (40, -30, 600)), frames=3, seed=seed)
            found = follow([*before, *after])["yaw_deg"][60:]
            np.testing.assert_allclose(found, follow(after)["yaw_deg"], atol=0.05)

    def test_dlibs_points_without_their_format_stay_a_poor_fit(self):
        faces = clip(shaking, frames=12)[0][:, [45, 42, 36, 39, 33]]
        faces[0, 0], faces[6] = np.nan, faces[6, ::-1].copy()
        with self.assertWarnsRegex(UserWarning, "dlib5"):
            self.assertEqual(set(follow(faces)["status"][1:]), {"poor_fit"})

    def test_a_small_cut_leaves_no_lag(self):
        for step in (3, 8):
            faces, truth = clip(lambda i, step=step: ((20 + step * (i >= 30), 0, 0), (0, 0, 600)))
            # A tracker that starts at the cut has no past to lag behind.
            tables = angles_of(follow(faces))[30:], angles_of(follow(faces[30:]))
            live, fresh = (degrees_between(angles, truth[30:]) for angles in tables)
            np.testing.assert_array_less(live[:5], fresh[:5] + 0.05)

    def test_lost_and_wild_frames_cost_no_smoothness(self):
        faces = list(clip(still)[0])
        faces[0] = faces[20] = faces[21] = None
        faces[30] = np.full((68, 2), np.inf)
        faces[40] = np.random.default_rng(1).uniform(0, 480, (68, 2))
        table = follow(faces)
        failed = {i: str(word) for i, word in enumerate(table["status"]) if word != "ok"}
        lost = dict.fromkeys((0, 20, 21), "too_few_points")
        self.assertEqual(failed, lost | {30: "bad_row", 40: "poor_fit"})
        self.assertLess(
            jitter({name: column[table["status"] == "ok"] for name, column in table.items()}), 0.3
        )
        self.assertEqual(table["frame"].tolist(), list(range(60)))

    def test_it_filters_by_the_frames_own_times(self):
        frames = np.cumsum(np.random.default_rng(1).choice([0.25, 3], 90))
        faces, truth = clip(lambda i: ((0.5 * frames[i] - 40, 0, 0), (0, 0, 600)), frames=90)
        timed, untimed = (angles_of(follow(faces, times)) for times in (list(frames / 30), None))
        self.assertLess(np.std((timed - truth)[20:, 0]), 0.8 * np.std((untimed - truth)[20:, 0]))

    def test_a_time_that_goes_back_starts_anew(self):
        faces, _ = clip(still, frames=20)
        table = follow([*faces, *faces], [i / 30 for i in range(20)] * 2)
        np.testing.assert_allclose(table["yaw_deg"][20:], table["yaw_deg"][:20], atol=0.05)

    def test_it_learns_the_focal_length(self):
        faces, _ = clip(shaking, frames=150)
        self.assertAlmostEqual(follow(faces, focal_px=(300, 2000))["focal_px"][-1], 600, delta=40)

    def test_people_do_not_disturb_each_other(self):
        clips = {"ann": clip(shaking, frames=20, seed=2)[0], 7: clip(still, frames=20, seed=3)[0]}
        both = tracker()
        rows = [both.update(clips[who][i], person=who) for i in range(20) for who in clips]
        for place, (who, faces) in enumerate(clips.items()):
            self.assertEqual({row["person"] for row in rows[place::2]}, {str(who)})
            own = [row["yaw_deg"] for row in rows[place::2]]
            np.testing.assert_allclose(own, follow(faces)["yaw_deg"], atol=0.05)

    def test_whoever_is_long_gone_is_forgotten(self):
        face, own = project(MEAN, *still(0)), tracker()
        for stranger in range(600):
            own.update(face, person=stranger)
            own.update(None, person="regular")
        self.assertEqual(own.update(face, person="regular")["frame"], 600)
        self.assertEqual(own.update(face, person=0)["frame"], 0)

    def test_other_models_and_settings(self):
        faces, truth = clip(still, noise=0.5)
        for landmarks, keys in (
            (faces[:, [45, 42, 36, 39, 33]], {"format": "dlib5"}),
            (faces[:, 20:50:3], {"model": MEAN[20:50:3]}),
            (faces, {"search": "all", "shape": 4}),
            (faces[:, :, None], {"loss": "squares", "shape_prior": False}),
        ):
            with self.subTest(**keys):
                table = follow(landmarks, **keys)
                alone = swarmfit.pose(landmarks, SIZE, focal_px=600, **keys)
                self.assertEqual(set(table["status"]), {"ok"})
                self.assertLess(jitter(table), jitter(alone) / 2)
                errors = [rms(degrees_between(angles_of(t), truth)) for t in (table, alone)]
                self.assertLess(errors[0], 1.1 * errors[1])

    def test_a_refusal_leaves_it_usable(self):
        face, own = project(MEAN, *still(0)), tracker()
        for points, cause in ((face[:9], "9 landmarks"), (face / SIZE, "normalized")):
            with self.assertRaisesRegex(swarmfit.InputError, cause):
                own.update(points)
        self.assertEqual(own.update(face, confidence=np.arange(68))["points"], 67)
        for arguments, cause in (
            ({"points": face[:5]}, "those before it had 68"),
            ({"points": np.stack([face, face])}, "one face"),
            ({"points": face, "confidence": [1, 1]}, "confidence"),
            ({"points": face, "time": np.inf}, "time"),
        ):
            with self.assertRaisesRegex(swarmfit.InputError, cause):
                own.update(**arguments)
        self.assertEqual(own.update(face)["frame"], 1)
        with self.assertRaisesRegex(swarmfit.InputError, "how large the images are"):
            swarmfit.Tracker()


class CommandLine(ProgramTest):
    def start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([PROGRAM, *LIVE, "-o", "-"], text=True, bufsize=1, **pipes)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        signal.alarm(120)  # a row that is held back would hang the test
        self.addCleanup(signal.alarm, 0)
        return process

    def test_each_row_is_answered_before_the_next_is_sent(self):
        faces, _ = clip(shaking, frames=12)
        faces[[0, 5]] = np.nan
        times = [0.04 * i for i in range(12)]
        process = self.start()
        process.stdin.write(f"\ufeff# a detector\r\ntime,{HEADER}\r\n")
        lines = []
        for seconds, face in zip(times, faces, strict=True):
            process.stdin.write(f"{seconds},{line_of(face)}\r\n")
            lines += [process.stdout.readline() for _ in range(1 if lines else 2)]
        process.stdin.write("," * 136 + "\nnonsense\n")
        lines += [process.stdout.readline() for _ in range(2)]
        process.stdin.close()
        self.assertEqual(process.wait(), 3)
        rows = read_rows("".join(lines))
        self.assertEqual([row["status"] for row in rows[-2:]], ["too_few_points", "bad_row"])
        found = [float(row["yaw_deg"] or "nan") for row in rows[:12]]
        np.testing.assert_allclose(found, follow(faces, times)["yaw_deg"], atol=1e-4)

    def test_the_first_row_may_follow_units_or_be_lost(self):
        face = line_of(project(MEAN, *still(0)))
        for rows, first in (
            ([",".join(["px"] * 136), face], "ok"),
            (["," * 135], "too_few_points"),
        ):
            process = self.start()
            process.stdin.write("\n".join([HEADER, *rows, ""]))
            answer = read_rows(process.stdout.readline() + process.stdout.readline())
            self.assertEqual(answer[0]["status"], first)

    def test_ctrl_c_ends_the_wait_for_a_row(self):
        process = self.start()
        process.stdin.write(line_of(project(MEAN, *still(0))) + "\n")
        self.assertIn(",ok,", process.stdout.readline() + process.stdout.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 130)

    def test_standard_input_serves_a_batch_too(self):
        text = (ROOT / "data/faces.csv").read_text()
        command = [PROGRAM, *LIVE[:-1], "-o", "-"]
        piped = subprocess.run(command, input=text, capture_output=True, text=True)
        self.assertEqual(
            read_rows(piped.stdout), self.rows("pose", ROOT / "data/faces.csv", *LIVE[2:-1])
        )

    def test_it_takes_no_checkpoint(self):
        refused = self.swarmfit("pose", "example", *LIVE[2:], "--checkpoint", "saved", code=2)
        self.assertIn("no checkpoint", refused.stderr)


class Webcam(unittest.TestCase):
    def draw(self, landmarks):
        image = np.zeros((480, 640, 3), np.uint8)
        own = webcam.make_tracker(image)
        self.assertEqual(webcam.draw_pose(own, image, None, 0)["status"], "too_few_points")
        self.assertFalse(image.any())
        row = webcam.draw_pose(own, image, landmarks, 0.03)
        self.assertIn(row["status"], ("ok", "at_bound"))  # one frame hardly shows the focal length
        misses = (row["fitted"] - landmarks[:, :2] * SIZE)[row["inliers"]]
        self.assertEqual(len(misses), 68)
        self.assertLess(np.median(np.abs(misses)), 4)
        self.assertGreater((image == webcam.WHITE).all(axis=2).sum(), 300)
        return image

    def test_the_blue_line_is_where_the_head_looks(self):
        layouts = (ROOT / "src/apps/pose/layouts.cpp").read_text()
        places = re.findall(r"\d+", re.search(r"kInMediaPipe\{(.*?)\}", layouts, re.S)[1])
        mesh = np.full((478, 3), 0.5)
        mesh[list(map(int, places)), :2] = project(MEAN, (40, -20, 0), (0, 0, 600)) / SIZE
        rows, columns = np.nonzero((self.draw(mesh) == webcam.BLUE).all(axis=2))
        tip = project(np.array([[0, 0, -webcam.AXIS_MM]]), (40, -20, 0), (0, 0, 600))[0]
        np.testing.assert_allclose([columns.min(), rows.min()], tip, atol=3)

    @unittest.skipUnless("SWARMFIT_DATA" in os.environ, "SWARMFIT_DATA names no real files")
    def test_recorded_landmarks(self):
        file = Path(os.environ["SWARMFIT_DATA"]) / "formats/mediapipe.csv"
        row = read_rows(file.read_text())[0]
        self.draw(np.array([[float(row[f"{axis}{i}"]) for axis in "xy"] for i in range(478)]))


if __name__ == "__main__":
    unittest.main()
