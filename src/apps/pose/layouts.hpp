// The orders in which face landmarks come, and how a model and a file are brought together.
#pragma once

#include <string>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"

namespace swarmfit::pose {

inline constexpr int kFive = 5;
inline constexpr int kMediaPipe = 468;
inline constexpr int kMediaPipeWithIrises = 478;

// For each of 5 or 68 landmarks, the one on the other side. Empty for any other count.
std::vector<int> opposite_landmarks(int points);

// Whether the model has a face layout, and is about as symmetric as a face in it.
bool is_face(const Model& model);

// Whether a face's nose points to the camera, as it does in our frame.
bool looks_at_camera(const Model& face);

// Whether most of the faces have four landmarks in a line and a fifth beside it, as the eyes'
// corners and the nose of dlib's five points are.
bool look_like_dlib_five(const Faces& faces, int landmarks);

// The same as opposite_landmarks, for a face in any layout.
std::vector<int> opposite_points(const Model& face);

// The part of the model that a file with this many `landmarks` to a face shows. Throws InputError
// if no layout links them.
Model in_layout(const Model& model, int landmarks, const std::string& file,
                bool is_dlib_five = false);

// For each of the `points` that in_layout gave, its landmark in the file.
std::vector<int> landmarks_of_points(int points, int landmarks, bool is_dlib_five = false);

// For a face model that states no weights. Detectors trace the jaw along the silhouette, which
// slides over the head as it turns.
void discount_jaw(Model& face);

}  // namespace swarmfit::pose
