// The files of a folder or a glob as one source. Only one of them is open at a time.
#include <algorithm>
#include <map>

#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/landmark_formats.hpp"
#include "apps/pose/readers/people.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kFilesSurveyed = 32;  // enough to outvote a few odd files

// What all files must agree on.
struct Kind {
  int points = 0;
  bool normalized = false;
  auto operator<=>(const Kind&) const = default;
};

Kind kind_of(const LandmarkSource& source) {
  return {.points = source.points(), .normalized = source.normalized()};
}

std::string text_of(Kind kind) {
  return fmt::format("{} points{}", kind.points, kind.normalized ? " as shares of the image" : "");
}

class LandmarkFolder final : public LandmarkSource {
 public:
  LandmarkFolder(const fs::path& path, const formats::Warn& warn, LandmarkFormat format)
      : folder_(fixed_folder(path)),
        files_(landmark_files(path)),
        format_(format),
        broken_rows_(warn) {
    if (files_.empty()) refuse(path.string(), "no landmark files found");
    survey(path.string());
  }

 private:
  void read_next(std::size_t most, Faces& faces) override {
    faces.clear();
    while (faces.ids.size() < most && file_ < files_.size()) {
      if (!source_) source_ = with_people(open_or_break(files_[file_]), people_);
      Faces part;
      source_->read(most - faces.ids.size(), part);
      if (part.ids.empty()) {
        source_.reset();
        ++file_;
      } else {
        match_columns(part);
        label(part);
        append_faces(part, 0, part.ids.size(), faces);
      }
    }
  }

  // The first readable files decide how many points and which optional columns every face has.
  void survey(const std::string& name) {
    std::map<Kind, std::size_t> files_of;
    std::string first_fault;
    std::size_t tried = 0;
    std::size_t faces = 0;
    for (; tried < files_.size() && (tried < kFilesSurveyed || files_of.empty()); ++tried) {
      try {
        const auto source = open_landmark_file(files_[tried], {}, format_);
        const Faces first = source->peek(1);
        has_confidences_ = has_confidences_ || !first.confidences.empty();
        has_sizes_ = has_sizes_ || !first.image_sizes.empty();
        has_frames_ = has_frames_ || !first.frames.empty();
        has_times_ = has_times_ || !first.times.empty();
        if (source->is_from_dlib()) mark_from_dlib();
        has_persons_ = has_persons_ || !first.persons.empty();
        ++files_of[kind_of(*source)];
        faces += source->expected_faces();
      } catch (const InputError& error) {
        if (first_fault.empty()) first_fault = error.what();
        ++faces;
      }
    }
    if (files_of.empty()) refuse(name, "no file can be read; {}", first_fault);
    const auto votes = [](const auto& entry) { return entry.second; };
    kind_ = std::ranges::max_element(files_of, {}, votes)->first;
    describe(name, kind_.points, faces * files_.size() / std::max<std::size_t>(tried, 1));
    if (kind_.normalized) mark_normalized();
  }

  // A file that cannot be read becomes one broken row.
  std::unique_ptr<LandmarkSource> open_or_break(const fs::path& file) {
    const formats::Warn warn = [this](const std::string& warning) {
      broken_rows_.report([&] { return warning; });
    };
    try {
      auto source = open_landmark_file(file, warn, format_);
      if (kind_of(*source) == kind_) return source;
      warn(fmt::format("{}: {}, but the other files have {}", file.string(),
                       text_of(kind_of(*source)), text_of(kind_)));
    } catch (const InputError& error) {
      warn(error.what());
    }
    Faces row;
    row.ids = {file.stem().string()};
    row.coordinates.assign(2 * static_cast<std::size_t>(kind_.points), formats::kMissing);
    row.broken = {1};
    return std::make_unique<FaceList>(file.string(), kind_.points, std::move(row));
  }

  void match_columns(Faces& part) const {
    const std::size_t count = part.ids.size();
    part.confidences.resize(has_confidences_ ? count * kind_.points : 0, 1.0);
    part.image_sizes.resize(has_sizes_ ? 2 * count : 0, formats::kMissing);
    part.frames.resize(has_frames_ ? count : 0, formats::kMissing);
    part.times.resize(has_times_ ? count : 0, formats::kMissing);
    part.persons.resize(has_persons_ ? count : 0);
  }

  // Ids are unique only within a file, so they start with its path below the folder.
  void label(Faces& part) const {
    const fs::path& file = files_[file_];
    const std::string stem = file.stem().string();
    const std::string path = file.lexically_proximate(folder_).replace_extension().string();
    for (std::size_t i = 0; i < part.ids.size(); ++i) {
      std::string& id = part.ids[i];
      if (source_->expected_faces() == 1) id = stem;
      if (id != stem && !id.starts_with(stem + '#')) {
        id.insert(0, path + '/');
        continue;
      }
      id.replace(0, stem.size(), path);
      // The file is one image, and so one frame.
      if (has_frames_ && std::isnan(part.frames[i])) part.frames[i] = static_cast<double>(file_);
    }
  }

  fs::path folder_;
  std::vector<fs::path> files_;
  LandmarkFormat format_;
  formats::BrokenRows broken_rows_;
  Kind kind_;
  bool has_confidences_ = false;
  bool has_sizes_ = false;
  bool has_frames_ = false;
  bool has_times_ = false;
  bool has_persons_ = false;
  People people_;
  std::size_t file_ = 0;
  std::unique_ptr<LandmarkSource> source_;  // of files_[file_], once that is open
};

}  // namespace

std::unique_ptr<LandmarkSource> open_landmark_folder(const fs::path& path,
                                                     const formats::Warn& warn,
                                                     LandmarkFormat format) {
  return std::make_unique<LandmarkFolder>(path, warn, format);
}

}  // namespace swarmfit::pose::readers
