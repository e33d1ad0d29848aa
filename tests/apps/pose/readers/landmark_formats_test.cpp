#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "apps/pose/face_list.hpp"
#include "apps/pose/job.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "formats/output_file.hpp"
#include "job/job.hpp"
#include "tests/support/scratch.hpp"

namespace swarmfit {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::StartsWith;

std::string repeat(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

std::string pts(std::string_view lines) {
  return fmt::format("version: 1\nn_points:  2\n{{\n{}\n}}", lines);
}

std::string dlib(std::string_view images) {
  return fmt::format("<?xml version='1.0'?>\n<dataset><images>{}</images></dataset>", images);
}

class LandmarkFormats : public InScratchFolder {
 protected:
  // Each face as "id: coordinates", with "!" after the id of a broken one.
  std::vector<std::string> open(
      const fs::path& path,
      pose::readers::LandmarkFormat format = pose::readers::LandmarkFormat::automatic) {
    source = pose::readers::open_landmarks(
        path, [this](const std::string& warning) { warnings.push_back(warning); }, format);
    faces.clear();
    pose::Faces block;
    for (source->read(2, block); !block.ids.empty(); source->read(2, block)) {
      pose::append_faces(block, 0, block.ids.size(), faces);
    }
    EXPECT_EQ(source->expected_faces(), faces.ids.size());
    const std::size_t stride = 2 * static_cast<std::size_t>(source->points());
    std::vector<std::string> rows(faces.ids.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double* const first = &faces.coordinates.at(i * stride);
      rows[i] = fmt::format("{}{}: {}", faces.ids[i], faces.broken[i] != 0 ? "!" : "",
                            fmt::join(first, first + stride, " "));
    }
    return rows;
  }

  // The file has no extension to go by.
  std::vector<std::string> read(
      std::string_view text,
      pose::readers::LandmarkFormat format = pose::readers::LandmarkFormat::automatic) {
    return open(save("f", text), format);
  }

  std::unique_ptr<pose::LandmarkSource> source;
  pose::Faces faces;
  std::vector<std::string> warnings;
};

TEST_F(LandmarkFormats, PtsCountsPixelsFromOne) {
  EXPECT_THAT(read(pts("1 2.5\n3 4")), ElementsAre("f: 0 1.5 2 3"));
  EXPECT_THAT(read("\xEF\xBB\xBF" + pts("1\t2,5\r\n\r\n-1 -1")), ElementsAre("f: 0 1.5 nan nan"));
}

TEST_F(LandmarkFormats, DlibPartsGoByName) {
  EXPECT_THAT(read(dlib("<image file='a&amp;b.jpg' width='64' height='48'>"
                        "<box><part name='01' x='3' y='4'/><part name='00' x='1' y='2'/></box>"
                        "<box><part name='0' x='5' y='6'/></box></image>"
                        "<image file='c.jpg'><box><part name='0' x='?' y='6'/></box></image>")),
              ElementsAre("a&b.jpg: 1 2 3 4", "a&b.jpg#2: 5 6 nan nan", "c.jpg!: nan nan nan nan"));
  EXPECT_THAT(faces.image_sizes, ElementsAre(64, 48, 64, 48, IsNan(), IsNan()));
  EXPECT_THAT(warnings, ElementsAre("f: c.jpg: part 0: '?' is not a finite number"));
}

TEST_F(LandmarkFormats, AnnotationsMayBeLargerThanACalibrationFile) {
  const std::string padding(std::size_t{5} << 20U, ' ');
  EXPECT_THAT(
      read(dlib("<image file='a'><box><part name='0' x='1' y='2'/></box></image>" + padding)),
      ElementsAre("a: 1 2"));
  EXPECT_THAT(read(R"({"annotations": [{"image_id": 7, "keypoints": [1, 2, 2]}]})" + padding),
              ElementsAre("7: 1 2"));
}

TEST_F(LandmarkFormats, OpenFaceFlagsLostFrames) {
  const std::string text =
      "frame, face_id, confidence, success, x_0, x_1, y_0, y_1\n"
      "1, 0, 0.9, 1, 1, 3, 2, 4\n1, 1, 0.9, 1, 5, 7, 6, 8\n2, 0, 0.0, 0, 0, 0, 0, 0\n";
  EXPECT_THAT(read(text), ElementsAre("1: 1 2 3 4", "1:1: 5 6 7 8", "2: nan nan nan nan"));
  EXPECT_THAT(faces.frames, ElementsAre(1, 1, 2));
  EXPECT_THAT(faces.persons, ElementsAre("0", "1", "0"));
  EXPECT_EQ(read(text, pose::readers::LandmarkFormat::csv).back(), "2: 0 0 0 0");
}

TEST_F(LandmarkFormats, ATableMayGiveFramesPeopleAndSizes) {
  EXPECT_THAT(read("id,Frame,person,width,height,x0,y0,x1,y1\n"
                   "a,7,Ann,64,48,1,2,3,4\nb,,Bo,64,,1,2,3,4\nc,9,Bo,wide,48,1,2,3,4\n"),
              ElementsAre("a: 1 2 3 4", "b: 1 2 3 4", "c!: nan nan nan nan"));
  EXPECT_THAT(faces.frames, ElementsAre(7, IsNan(), 9));
  EXPECT_THAT(faces.persons, ElementsAre("Ann", "Bo", "Bo"));
  EXPECT_THAT(faces.image_sizes, ElementsAre(64, 48, IsNan(), IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(warnings, ElementsAre("f:4: column width: 'wide' is not a finite number"));

  read("left,top,width,height,x0,y0,x1,y1\n0,0,9,9,1,2,3,4\n");
  EXPECT_THAT(faces.image_sizes, IsEmpty());
}

TEST_F(LandmarkFormats, CelebaHasNoHeadingForItsIds) {
  const std::string header =
      "lefteye_x lefteye_y righteye_x righteye_y nose_x nose_y "
      "leftmouth_x leftmouth_y rightmouth_x rightmouth_y\n";
  for (const char* start : {"1\n", "image_id "}) {
    EXPECT_THAT(read(start + header + "1.jpg 1  2  3 4 5 6 7 8 9 10\n"),
                ElementsAre("1.jpg: 1 2 3 4 5 6 7 8 9 10"));
  }
}

TEST_F(LandmarkFormats, WflwNamesComeLastAndRepeat) {
  for (const int extra_columns : {0, 10}) {
    read(repeat(repeat("1.5 2.5 ", 98) + repeat("0 ", extra_columns) + "a/b.jpg\n", 3));
    EXPECT_EQ(source->points(), 98);
    EXPECT_THAT(faces.ids, ElementsAre("a/b.jpg", "a/b.jpg#2", "a/b.jpg#3"));
    EXPECT_EQ(faces.coordinates.back(), 2.5);
  }
}

TEST_F(LandmarkFormats, CocoJoinsAnnotationsToImages) {
  EXPECT_THAT(read(R"({"annotations": [{"image_id": 7, "keypoints": [1, 2, 2, 0, 0, 0]},
                                       {"image_id": 7, "keypoints": [1, 2, 1, 3, 4, 0.5]},
                                       {"image_id": 8, "keypoints": [1, 2, 1]}],
                       "images": [{"id": 7, "file_name": "a.jpg", "width": 64, "height": 48}]})"),
              ElementsAre("a.jpg: 1 2 nan nan", "a.jpg#2: 1 2 3 4", "8!: nan nan nan nan"));
  EXPECT_THAT(faces.confidences, ElementsAre(1, 0, 1, 0.5, 0, 0));
  EXPECT_THAT(faces.image_sizes, ElementsAre(64, 48, 64, 48, IsNan(), IsNan()));
  EXPECT_THAT(warnings, ElementsAre("f: 8: expected 2 points, found 1"));
}

TEST_F(LandmarkFormats, JsonMayHoldNaNAndQuotedNumbers) {
  EXPECT_THAT(read(R"([{"image_id": "a\"NaN", "keypoints": [NaN, 2, 1, "3", "4.5", "1"]},
                       {"image_id": "007", "keypoints": [1, 2, 1, null, 4, 1]}])"),
              ElementsAre("a\"NaN: nan nan 3 4.5", "007: 1 2 nan nan"));
}

TEST_F(LandmarkFormats, OfAWholeBodyOnlyTheFaceIsRead) {
  EXPECT_THAT(read(R"({"annotations": [
      {"image_id": 1, "keypoints": [9, 9, 2], "face_valid": true, "face_kpts": [1, 2, 1, 3, 4, 1]},
      {"image_id": 2, "face_valid": false, "face_kpts": [1, 2, 1, 3, 4, 1]}]})"),
              ElementsAre("1: 1 2 3 4", "2: nan nan nan nan"));
  EXPECT_THAT(read(R"([{"image_id": 1, "keypoints": [)" + repeat("9,9,1,", 23) +
                   repeat("1,2,1,", 68) + repeat("9,9,1,", 41) + "9,9,1]}]"),
              ElementsAre("1:" + repeat(" 1 2", 68)));
}

TEST_F(LandmarkFormats, AnOpenPoseFileIsAFrame) {
  const std::string person =
      R"({"person_id": [-1], "face_keypoints_2d": [)" + repeat("1,2,0.5,", 69) + "0,0,0]}";
  save("clip_1.json", R"({"people": []})");
  save("clip_2.json", R"({"people": [)" + person + R"(, {"face_keypoints_2d": []}]})");
  save("clip_10.json", R"({"people": [{"person_id": [4], "face_keypoints_2d": []}]})");
  const std::string nothing = repeat(" nan", 140);
  EXPECT_THAT(open("."),
              ElementsAre("clip_1:" + nothing, "clip_2:" + repeat(" 1 2", 69) + " nan nan",
                          "clip_2#2:" + nothing, "clip_10:" + nothing));
  EXPECT_THAT(faces.frames, ElementsAre(0, 1, 1, 2));
  EXPECT_THAT(faces.persons, ElementsAre("0", "0", "1", "4"));
  EXPECT_EQ(faces.confidences.at(70), 0.5);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(LandmarkFormats, MediaPipeIsKnownByItsCountAndItsValues) {
  const auto normalized = [&](std::string_view point, int points,
                              pose::readers::LandmarkFormat format) {
    EXPECT_THAT(read("a" + repeat(point, points), format), ElementsAre(StartsWith("a: ")));
    return source->normalized();
  };
  EXPECT_TRUE(normalized(",0.5,1.1", 468, pose::readers::LandmarkFormat::automatic));
  EXPECT_TRUE(normalized(",0.5,0.2", 478, pose::readers::LandmarkFormat::automatic));
  EXPECT_FALSE(normalized(",320,240", 478, pose::readers::LandmarkFormat::automatic));
  EXPECT_FALSE(normalized(",0.5,0.2", 68, pose::readers::LandmarkFormat::automatic));
  EXPECT_FALSE(normalized(",0.5,0.2", 478, pose::readers::LandmarkFormat::csv));
  EXPECT_TRUE(normalized(",0.5,0.2", 68, pose::readers::LandmarkFormat::mediapipe));
}

TEST_F(LandmarkFormats, AnUnusableFileIsRefused) {
  for (const BadInput& bad : std::vector<BadInput>{
           {pts("1 2"), "f:5: n_points is 2, but 1 points are listed"},
           {pts("1 2\n3 4 5"), "f:5: expected x and y"},
           {pts("1.250, 2\n3 4"), "f:4: expected x and y"},
           {pts("1 2\n3 4") + "\n{", "f:7: text follows the closing brace"},
           {"n_points: 2\n{\n1 2\n3 4", "f:4: the file is cut short"},
           {dlib("<image>"), "f:2: not valid XML"},
           {dlib(""), "f: no faces found"},
           {dlib("<image file='a'><box/></image>"), "f: no faces with landmarks"},
           {dlib("<image file='a'><box><part name='eye'/></box></image>"),
            "f: a: a part is named 'eye'"},
           {"{\"people\":\n[", "f: not valid JSON: parse error at line 2"},
           {R"({"faces": []})", R"(expected COCO's "annotations" or OpenPose's "people")"},
           {R"([{"keypoints": [[1, 2, 1]]}])", "keypoints is not a flat list"},
           {"{\"people\":" + repeat("[", 100'000), "deeper than the limit of 32 levels"}}) {
    EXPECT_THAT(refusal([&] { read(bad.text); }), HasSubstr(bad.message));
  }
  EXPECT_THAT(refusal([&] { read("a,1,2,3,4", pose::readers::LandmarkFormat::wflw); }),
              HasSubstr("WFLW's rows"));
}

TEST_F(LandmarkFormats, AFolderGoesOnPastABadFile) {
  fs::create_directory("in");
  for (const char* file : {"in/a10.pts", "in/a2.PTS"}) save(file, pts("2 3\n4 5"));
  save("in/a1.pts", "n_points: 1\n{\n1 2\n}");
  save("in/a3.pts", "");
  for (const char* other : {"in/a2.jpg", "in/notes.txt", "in/._a2.pts"}) save(other, "?");
  for (const char* folder : {"in", "in/"}) {
    warnings.clear();
    EXPECT_THAT(open(folder), ElementsAre("a1!: nan nan nan nan", "a2: 1 2 3 4",
                                          "a3!: nan nan nan nan", "a10: 1 2 3 4"));
    EXPECT_THAT(warnings, ElementsAre("in/a1.pts: 1 points, but the other files have 2 points",
                                      StartsWith("in/a3.pts:1: expected the points")));
  }
  EXPECT_THAT(refusal([&] { open("in/*.xml"); }), HasSubstr("no landmark files found"));
  EXPECT_THAT(refusal([&] { open("in/*.txt"); }), HasSubstr("no file can be read; in/notes.txt"));
}

TEST_F(LandmarkFormats, AGlobKeepsFoldersApart) {
  for (const char* folder : {"run[1]/a", "run[1]/b"}) fs::create_directories(folder);
  save("run[1]/a/f.csv", "1,2,3,4\n");
  save("run[1]/b/f.csv", "frame,x0,y0,x1,y1\n5,1,2,3,4\n6,1,2,3,4\n");
  open("run[1]/*/f.csv");
  EXPECT_THAT(faces.ids, ElementsAre("a/f", "b/f/5", "b/f/6"));
  EXPECT_THAT(faces.frames, ElementsAre(0, 5, 6));
}

TEST_F(LandmarkFormats, AnOutputMayNotReplaceAFileOfAFolderOrGlob) {
  save("a.csv", "1,2,3,4\n");
  for (const std::string path : {".", "*.csv"}) {
    const job::Job job =
        job::make_job({{.key = "pose.landmarks", .value = path, .origin = "", .literal = true},
                       job::parse_assignment("pose.format=celeba")});
    EXPECT_EQ(dynamic_cast<pose::PoseJob&>(*job.kind).format,
              pose::readers::LandmarkFormat::celeba);
    EXPECT_THAT(refusal([&] { const formats::OutputFile output("a.csv", job::input_files(job)); }),
                HasSubstr("it would replace the input"));
  }
}

TEST_F(LandmarkFormats, TheFilesOfRealDetectorsAndDataSets) {
  const char* const data = std::getenv("SWARMFIT_DATA");
  if (data == nullptr) GTEST_SKIP() << "set SWARMFIT_DATA to a folder that holds formats/";
  struct Sample {
    const char* file;
    std::size_t faces;
    int points;
    const char* start;
  };
  for (const Sample& sample : std::vector<Sample>{
           {"ibug.pts", 1, 68, "ibug: 610.28"},
           {"dlib.xml", 18, 68, "2007_007763.jpg: 201 107 201 110"},
           {"openface_track.csv", 280, 68, "281: 657.2 "},
           {"openface_all_columns.csv", 30, 68, "1: "},
           {"celeba.txt", 5, 5, "000001.jpg: 69 109 106 113"},
           {"wflw.txt", 12, 98,
            "2--Demonstration/2_Demonstration_Political_Rally_2_424.jpg: 148.7"},
           {"coco_wflw.json", 4, 98, "36_Football_americanfootball_ball_36_415.jpg: 440.69"},
           {"coco_wholebody.json", 14, 68, "000000000785.jpg: 355.823 75.36"},
           {"openpose.json", 1, 70, "openpose: 576.736 181.115"},
           {"mediapipe.csv", 1, 478, "portrait: 0.4966"}}) {
    SCOPED_TRACE(sample.file);
    const auto rows = open(fs::path(data) / "formats" / sample.file);
    ASSERT_EQ(rows.size(), sample.faces);
    EXPECT_THAT(rows.front(), StartsWith(sample.start));
    EXPECT_EQ(source->points(), sample.points);
    EXPECT_EQ(source->normalized(), sample.points == 478);
  }
  EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace swarmfit
