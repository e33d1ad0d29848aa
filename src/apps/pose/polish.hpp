// A face's polish (portable/models/pose_polish.hpp), as each back end runs it.
#pragma once

#include <memory>

#include "backends/simd/kernels.hpp"
#include "portable/models/pose_residuals.hpp"
#include "problem/plan.hpp"

namespace swarmfit::pose {

// Levenberg-Marquardt nearly always needs under ten.
inline constexpr int kPolishEvaluations = 100;

std::shared_ptr<const RowPolish> make_face_polish(const Polish& settings);

// One face on this thread, with an instruction set's kernels, or in scalar code if they are null.
void polish_face(const backends::simd::Kernels* kernels, const backends::simd::FaceJob& job);

}  // namespace swarmfit::pose
