#include "backends/simd/assembled.hpp"

#ifdef SWARMFIT_HAS_AVX
#include <algorithm>
#include <span>

#include "backends/simd/assembler.hpp"
#endif

namespace swarmfit::backends::simd {

#ifndef SWARMFIT_HAS_AVX

Assembled::Assembled(const formula::Bytecode& bytecode, const Kernels& /*kernels*/)
    : code_(bytecode.code()) {}

#else

Assembled::Assembled(const formula::Bytecode& bytecode, const Kernels& kernels)
    : code_(bytecode.code()) {
  constexpr int kLanesOfAvx2 = 4;
  const int lanes = kernels.float64(ObjectiveKind::formula).lanes;
  const std::span sections(code_.sections, code_.section_count);
  if (lanes < kLanesOfAvx2 || sections.empty()) return;
  assembler_ = std::make_shared<Assembler>(sections.back().end, lanes);
  const auto count = [this] { return static_cast<int>(instructions_.size()); };
  for (const formula::Section& section : sections) {
    const int first = count();
    add_scalars(section);
    const int body = count();
    instructions_.insert(instructions_.end(), code_.instructions + section.body,
                         code_.instructions + section.end);
    sections_.push_back({first, body, count(), section.length});
  }
  if (!assembler_->seal()) return;
  code_.instructions = instructions_.data();
  code_.sections = sections_.data();
  code_.routines = routines_.data();
}

void Assembled::add_scalars(const formula::Section& section) {
  constexpr int kShortestRun = 3;  // that is worth a call
  const std::span all(code_.instructions + section.scalars, code_.instructions + section.body);
  const std::vector uses = Assembler::next_uses(all, code_.vectors);
  const auto is_interpreted = [](const auto& now) { return Assembler::operands_of(now) < 0; };
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), is_interpreted);
    if (last - first < kShortestRun) {
      instructions_.push_back(*first++);
      continue;
    }
    instructions_.push_back(
        {.fusion = formula::Fusion::routine, .target = static_cast<int>(routines_.size())});
    routines_.push_back(
        assembler_->routine({first, last}, std::span(uses).subspan(first - all.begin())));
    first = last;
  }
}

#endif

}  // namespace swarmfit::backends::simd
