// The orders in which face landmarks come, and how a model is brought to them.
#pragma once

#include <string>
#include <vector>

#include "swarmfit/pose/model.hpp"

namespace swarmfit {

// For each landmark of a face layout, the one on the other side. Empty for any other count.
std::vector<int> opposite_landmarks(int points);

// Whether the model has a face layout, and is about as symmetric as a face in it.
bool is_face(const Model& model);

// The model with one point for each landmark of a file. Throws InputError if no layout links them.
Model in_layout(const Model& model, int points, const std::string& file);

// For a face model that states no weights. Detectors trace the jaw along the silhouette, which
// slides over the head as it turns.
void discount_jaw(Model& face);

}  // namespace swarmfit
