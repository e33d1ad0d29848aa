// Wavefront OBJ meshes, and the lists that name a mesh's landmarks. Both throw InputError.
#pragma once

#include <filesystem>
#include <vector>

#include "apps/pose/model.hpp"

namespace swarmfit::pose::readers {

// Every vertex, in the file's own order, units and axes.
std::vector<Point3> read_vertices(const std::filesystem::path& file);

// Whole numbers, with spaces, commas, brackets or line ends between them. `#` starts a comment.
std::vector<int> read_vertex_list(const std::filesystem::path& file);

}  // namespace swarmfit::pose::readers
