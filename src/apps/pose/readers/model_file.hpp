// Reads a 3D model from a table, and holds the built-in face.
#pragma once

#include <cstddef>
#include <filesystem>

#include "apps/pose/model.hpp"

namespace swarmfit::pose::readers {

inline constexpr std::size_t kFewestModelPoints = 4;

// A table of `point,x,y,z,MODE_x,MODE_y,MODE_z,...` with an optional `weight`. Throws InputError.
Model read_model(const std::filesystem::path& file);

Model built_in_face();

}  // namespace swarmfit::pose::readers
