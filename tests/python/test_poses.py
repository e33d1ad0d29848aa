import json
import unittest
import warnings

import numpy as np
from harness import ProgramTest, devices
from heads import FOCAL, MEAN, SIZE, angles_of, clip, degrees_between, project, shaking, still

import swarmfit

DEVICES = devices()
ANGLES, PLACE = (20, -10, 5), (60, -30, 600)
FACE = project(MEAN, ANGLES, PLACE)
K = np.array([[600.0, 0, 320], [0, 600, 240], [0, 0, 1]])
DLIB_FIVE = [45, 42, 36, 39, 33]


def pose(landmarks, **keys):
    return swarmfit.pose(landmarks, SIZE, **({} if "camera" in keys else {"focal_px": 600}), **keys)


def through_a_fisheye(pixels, k1):
    ray = (pixels - K[:2, 2]) / FOCAL
    radius = np.linalg.norm(ray, axis=-1, keepdims=True)
    angle = np.arctan(radius)
    return K[:2, 2] + FOCAL * ray / radius * angle * (1 + k1 * angle**2)


class Case(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)
        catcher = warnings.catch_warnings(record=True)
        self.warnings = catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("always")

    def said(self):
        return " ".join(str(warning.message) for warning in self.warnings)

    def assert_pose(self, table, angles=ANGLES, within=0.01):
        self.assertEqual(set(table["status"]), {"ok"})
        self.assertLess(degrees_between(angles_of(table), angles).max(), within)


class Arrays(Case):
    def test_opencvs_arguments(self):
        model = self.random.uniform(-50, 50, (9, 3))
        ideal = (project(model, (140, 30, -70), PLACE) - K[:2, 2]) / FOCAL
        pixels = K[:2, 2] + FOCAL * ideal * (1 - 0.2 * np.sum(ideal**2, axis=1, keepdims=True))
        camera = {"matrix": K, "distortion": np.array([[-0.2, 0, 0, 0, 0]])}
        for points in (model, model[:, None].astype(np.float32), model.tolist(), {"points": model}):
            table = pose(pixels[:, None], model=points, camera=camera, fitted=True)
            self.assert_pose(table, (140, 30, -70))
            np.testing.assert_allclose(table.fitted[0], pixels, atol=1e-3)
        self.assertEqual(self.said(), "")

    def test_the_same_keys_in_a_job_file(self):
        model = self.random.uniform(-5, 5, (6, 3))
        np.save(self.folder / "model.npy", model)
        np.save(self.folder / "pixels.npy", project(10 * model, ANGLES, PLACE))
        np.save(self.folder / "sure.npy", [1, 1, 1, 1, 0.5, 0])
        for points in (model.tolist(), "model.npy"):
            job = {"landmarks": "pixels.npy", "confidence": "sure.npy"}
            job |= {"model": {"points": points, "units": "cm"}, "camera": {"matrix": K.tolist()}}
            self.write("job.yaml", json.dumps({"pose": job}))
            self.write("printed.yaml", self.swarmfit("check", "job.yaml").stdout)
            table = swarmfit.run(self.folder / "printed.yaml")
            self.assert_pose(table)
            self.assertEqual(table["points"][0], 5)

    def test_a_face_model_that_looks_along_z(self):
        table = pose(FACE, model=MEAN * [1, -1, -1], fitted=True)
        self.assertEqual(table["status"][0], "ok")
        np.testing.assert_allclose(table.fitted[0], FACE, atol=1e-3)

    def test_confidences(self):
        faces = np.stack([FACE, FACE])
        faces[0, :20] += 9
        confidence = np.ones((2, 68))
        confidence[0, :20] = 0
        np.save(self.folder / "by_column.npy", np.asfortranarray(confidence))
        for given in (confidence, confidence[..., None], self.folder / "by_column.npy"):
            table = pose(faces, confidence=given, loss="squares")
            self.assert_pose(table)
            self.assertEqual(table["points"].tolist(), [48, 68])
        self.assertEqual(pose(faces, confidence=confidence[0])["points"].tolist(), [48, 48])

    def test_shapes(self):
        deep = np.dstack([np.stack([FACE] * 3), np.full((3, 68), np.inf)])
        np.save(self.folder / "by_column.npy", np.asfortranarray(deep))
        for landmarks in (deep, deep[0], FACE[:, None], self.folder / "by_column.npy"):
            self.assert_pose(pose(landmarks))
        for keys in ({}, {"track": True}, {"live": True}, {"confidence": np.ones((0, 68))}):
            table = pose(np.empty((0, 68, 2)), fitted=True, **keys)
            self.assertEqual((table["yaw_deg"].shape, table.fitted.shape), ((0,), (0, 68, 2)))

    def test_refusals(self):
        for keys, cause in (
            ({"model": np.ones((68, 2))}, r"pose.model.*\(68, 2\)"),
            ({"model": np.full((68, 3), np.nan)}, "pose.model"),
            ({"confidence": np.ones((1, 60))}, r"pose.confidence.*expected \(faces, 68\)"),
            ({"confidence": np.ones((3, 68))}, "confidences for 3 faces"),
            ({"camera": {"matrix": K.T}}, "transposed"),
            ({"camera": {"matrix": K, "distortion": [0.1] * 3}}, "not 3"),
            ({"camera": {"distortion": [0.1] * 5}}, "go with a matrix"),
            ({"camera": {"matrix": K}, "focal_px": 500}, "leave them out"),
            ({"camera": K}, "matrix"),
            ({"format": "dlib5"}, "dlib5 has 5"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(swarmfit.InputError, cause):
                pose(FACE, **keys)


class Fitted(Case):
    def test_follows_the_input(self):
        faces = np.stack([FACE, FACE, np.full_like(FACE, np.nan)])
        faces = np.concatenate([faces, np.ones((3, 2, 2))], axis=1)  # OpenPose's pupils
        faces += self.random.normal(0, 0.5, faces.shape)
        faces[1, 30] += 60
        faces[1, 40] = np.nan
        for device in DEVICES:
            for track in (False, True):
                table = pose(faces, fitted=True, device=device, track=track)
                np.testing.assert_allclose(table.fitted[:2, :68], [FACE, FACE], atol=1.5)
                self.assertTrue(np.isnan(table.fitted[:, 68:]).all())
                self.assertTrue(np.isnan(table.fitted[2]).all())
                self.assertEqual(np.flatnonzero(~table.inliers[1]).tolist(), [30, 40, 68, 69])
                self.assertEqual(table.inliers.sum(axis=1).tolist(), [68, 66, 0])
        self.assertFalse(hasattr(pose(FACE), "fitted"))

    def test_is_in_the_raw_image(self):
        lens = [
            -0.3,
            0.1,
            0.002,
            -0.003,
            -0.01,
            0.05,
            0.02,
            0.004,
            0.003,
            -0.001,
            0.002,
            0,
            0.02,
            0.1,
        ]
        skewed = [[600, 3, 310], [0, 630, 250], [0, 0, 1]]
        square = [[0, 0, 0], [80, 0, 0], [80, 80, 0], [0, 80, 0]]
        for keys in (
            {"mirrored": True},
            {"camera": {"matrix": skewed, "distortion": lens}},
            {"camera": {"matrix": K, "distortion": [0.1, 0, 0, 0], "fisheye": True}},
        ):
            pixels = pose(FACE, fitted=True, **keys).fitted[0]
            np.testing.assert_allclose(
                pose(pixels, fitted=True, **keys).fitted[0], pixels, atol=1e-3
            )
        pixels = project(np.array(square), ANGLES, PLACE)
        table = pose(pixels / SIZE, model=square, normalized=True, fitted=True)
        np.testing.assert_allclose(table.fitted[0], pixels, atol=1e-3)

    def test_view_angles_are_zero_for_a_head_that_faces_the_camera(self):
        place = np.array([-250, 160, 600])
        facing = np.degrees(
            [np.arctan2(place[0], place[2]), -np.arcsin(place[1] / np.linalg.norm(place)), 0.4]
        )
        centred = MEAN - MEAN.mean(axis=0)
        faces = [project(centred, facing, place), project(centred, ANGLES, (0, 0, 600))]
        for device in DEVICES:
            table = pose(np.array(faces), device=device)
            np.testing.assert_allclose(table["view_yaw_deg"], [0, 20], atol=0.01)
            np.testing.assert_allclose(table["view_pitch_deg"], [0, -10], atol=0.01)
        table = pose(faces[1], angles="aflw")
        self.assertAlmostEqual(table["view_pitch_deg"][0], table["pitch_deg"][0], places=2)


class MostlyWrong(Case):
    def test_the_inliers_are_the_right_landmarks(self):
        faces, truth = clip(shaking, frames=12, noise=0.7)
        is_right = self.random.permuted(np.tile(np.arange(68) < 22, (12, 1)), axis=1)
        faces[~is_right] = self.random.uniform((0, 0), SIZE, (12 * 46, 2))
        for device in DEVICES:
            for keys in ({}, {"track": True}, {"live": True}, {"search": "all"}):
                with self.subTest(device, **keys):
                    table = pose(faces, fitted=True, device=device, **keys)
                    self.assert_pose(table, truth, within=7)
                    self.assertGreater(np.mean(table.inliers == is_right), 0.99)
                    self.assertLess(table["points"].max(), 26)


class FewPoints(Case):
    def test_one_wrong_point_of_six(self):
        model = self.random.uniform(-80, 80, (6, 3))
        pixels = project(model, ANGLES, PLACE) + self.random.normal(0, 0.3, (30, 6, 2))
        pixels[np.arange(30), np.arange(30) % 6] += 90 * np.sign(self.random.normal(size=(30, 2)))
        for device in DEVICES:
            table = pose(pixels, model=model, device=device)
            self.assertLess(degrees_between(angles_of(table), ANGLES).max(), 3)

    def test_three_points_that_fit_prove_nothing(self):
        square = np.array([[-40, -40, 0], [40, -40, 0], [40, 40, 0], [-40, 40, 0]])
        crossed = project(square, (30, 10, 0), (0, 0, 500))[[0, 1, 3, 2]]
        for device in DEVICES:
            for keys in ({}, {"track": True}, {"live": True}):
                table = pose(crossed, model=square, device=device, **keys)
                self.assertEqual(table["status"][0], "poor_fit")

    def test_a_steep_pitch_is_no_twin(self):
        box = np.array([[x, y, z] for x in (-50, 50) for y in (-50, 50) for z in (-50, 50)])
        pixels = project(box, (10, 80, 5), PLACE) + self.random.normal(0, 0.5, (40, 8, 2))
        self.assertEqual(set(pose(pixels, model=box)["doubt"]), {""})


class Layouts(Case):
    def setUp(self):
        super().setUp()
        self.truth = self.random.uniform((-70, -25, -30), (70, 25, 30), (20, 3))
        self.five = np.array([project(MEAN[DLIB_FIVE], angles, PLACE) for angles in self.truth])

    def test_dlibs_five_points(self):
        self.assert_pose(pose(self.five, format="dlib5"), self.truth)
        mirrored = (self.five * [-1, 1] + [640, 0])[:, [2, 3, 0, 1, 4]]
        self.assert_pose(pose(mirrored, format="dlib5", mirrored=True), self.truth)

    def test_dlibs_xml_needs_no_format(self):
        usual = [MEAN[36:42].mean(axis=0), MEAN[42:48].mean(axis=0), *MEAN[[30, 48, 54]]]
        for faces in (
            self.five,
            [project(np.array(usual), angles, PLACE) for angles in self.truth],
        ):
            parts = [
                [f"<part name='{i}' x='{x}' y='{y}'/>" for i, (x, y) in enumerate(f)] for f in faces
            ]
            images = "".join(f"<image file='a'><box>{''.join(p)}</box></image>" for p in parts)
            self.write("five.xml", f"<dataset><images>{images}</images></dataset>")
            self.assert_pose(pose(self.folder / "five.xml"), self.truth)

    def test_without_the_format_they_fit_poorly(self):
        table = pose(self.five + self.random.normal(size=self.five.shape))
        self.assertEqual(set(table["status"]), {"poor_fit"})
        self.assertIn("pose.format: dlib5", self.said())

    def test_a_profile_with_its_sides_swapped_is_in_doubt(self):
        for yaw in (-80, 76, 60, 10):
            table = pose(project(MEAN * [-1, 1, 1], (yaw, 5, 0), (0, 0, 900)))
            self.assertTrue(table["status"][0] == "poor_fit" or table["doubt"][0] == "twin", yaw)
        self.assertEqual(pose(project(MEAN, (88, 5, 0), (0, 0, 900)))["doubt"][0], "")

    def test_a_focal_length_in_millimetres(self):
        pose(FACE, camera={"focal_px": 26})
        self.assertIn("millimetres", self.said())

    def test_a_row_of_empty_cells_is_a_lost_frame(self):
        header = ",".join(f"{axis}{i}" for i in range(68) for axis in "xy")
        row, empty = ",".join(map(str, FACE.ravel())), "," * 135
        self.write("clip.csv", "\n".join([header, row, empty, "", empty, row, empty, empty]))
        for keys in ({}, {"track": True}, {"live": True}):
            table = pose(self.folder / "clip.csv", **keys)
            self.assertEqual(table["status"].tolist(), ["ok", *["too_few_points"] * 2, "ok"])
            self.assertEqual(table["id"].tolist(), ["0", "1", "2", "3"])
        self.write("named.csv", "\n".join([f"id,{header}", f"a,{row}", f",{empty}", f"b,{row}"]))
        self.assertEqual(pose(self.folder / "named.csv")["id"].tolist(), ["a", "b"])

    def test_openposes_people_are_followed_by_position(self):
        orders = [[0, 1], [1, 0], [1], [], [0, 1], [1, 0]]
        for frame, order in enumerate(orders):
            people = []
            for who in order:
                pixels = project(MEAN, (30 - 60 * who, 0, 0), (300 * who - 150 + 9 * frame, 0, 800))
                points = np.vstack([np.column_stack([pixels, np.ones(68)]), np.zeros((2, 3))])
                people.append({"person_id": [-1], "face_keypoints_2d": points.ravel().tolist()})
            self.write(f"clip_{frame}_keypoints.json", json.dumps({"people": people}))
        table = pose(self.folder, track=True)
        self.assertEqual("".join(table["person"]), "0110100110")
        solved = table["status"] == "ok"
        wanted = 30 - 60 * table["person"].astype(int)
        np.testing.assert_allclose(table["yaw_deg"][solved], wanted[solved], atol=0.05)
        self.assertEqual(solved.sum(), 9)


class Calibrations(Case):
    def solve(self, pixels, text, name="camera.yml"):
        return swarmfit.pose(pixels, camera=self.folder / self.write(name, text))

    def test_each_way_to_say_fisheye(self):
        pixels = through_a_fisheye(project(MEAN, ANGLES, (300, 100, 500)), 0.05)
        lens = f"K: {K.tolist()}\nD: [0.05, 0, 0, 0]\n"
        for line in (
            "fisheye: true",
            "camera_model: fisheye",
            "model: OPENCV_FISHEYE",
            "fisheye_model: 1",
        ):
            self.assert_pose(self.solve(pixels, lens + line))
        self.assertEqual(self.said(), "")
        with self.assertRaisesRegex(swarmfit.InputError, "camera.yml:3: camera_model"):
            self.solve(pixels, lens + "camera_model: omni")
        self.solve(pixels, lens + "model: a webcam")
        self.assertIn("four coefficients", self.said())

    def test_each_way_to_say_no_fisheye(self):
        for word in ("False", "no", "0", "0.", ""):
            self.assert_pose(
                self.solve(FACE, f"K: {K.tolist()}\nD: [0, 0, 0, 0]\nfisheye_model: {word}")
            )

    def test_a_region_and_binning(self):
        text = f"K: {K.tolist()}\nwidth: 640\nheight: 480\nbinning_x: 2\nbinning_y: 4\n"
        text += "roi: {x_offset: 100, y_offset: 40, width: 400, height: 320, do_rectify: false}"
        self.assert_pose(self.solve((FACE - (100, 40)) / (2, 4), text))

    def test_xml_and_an_escaped_emoji(self):
        matrix = "<rows>3</rows><cols>3</cols><dt>d</dt>"
        matrix += "<data>\n 6.0e+02 0. 320. 0. 600.\n 240. 0. 0. 1.</data>"
        xml = '<?xml version="1.0"?>\n<opencv_storage>\n'
        xml += '<when>"Mon 1 Jan"</when><image_size>640 480</image_size>\n'
        xml += f'<camera_matrix type_id="opencv-matrix">{matrix}</camera_matrix></opencv_storage>'
        self.assert_pose(self.solve(FACE, xml, "camera.xml"))
        with self.assertRaisesRegex(swarmfit.InputError, "camera.xml:4: camera_matrix"):
            self.solve(FACE, xml.replace("240.", "abc"), "camera.xml")
        text = json.dumps({"name": "\N{CAMERA}", "K": K.tolist()})
        self.assert_pose(self.solve(FACE, text, "camera.json"))


class ShortTracks(Case):
    def test_each_gets_what_it_would_alone(self):
        clips = [clip(still, frames=5 + seed, seed=seed)[0] for seed in range(6)]
        clips.insert(3, clip(shaking, frames=300)[0])
        header = "person," + ",".join(f"{axis}{i}" for i in range(68) for axis in "xy")
        rows = [[person, *face.ravel()] for person, faces in enumerate(clips) for face in faces]
        np.savetxt(self.folder / "all.csv", rows, "%.17g", ",", header=header, comments="")
        alone = np.concatenate([pose(faces, track=True)["yaw_deg"] for faces in clips])
        for device in DEVICES:
            table = pose(self.folder / "all.csv", track=True, device=device)
            np.testing.assert_allclose(table["yaw_deg"], alone, atol=0.05)


if __name__ == "__main__":
    unittest.main()
