#include "backends/simd/assembler.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace swarmfit::backends::simd {
namespace {

using formula::Fusion;
using formula::Instruction;

// An upper bound, which includes the loads and stores that an instruction needs.
constexpr std::size_t kMostBytesOfAnInstruction = 160;
// As a `next_use`, it keeps an operand's register from being taken for another value.
constexpr int kInUse = -1;

std::array<int, 3> slots_read_by(const Instruction& now) {
  return {now.a.first, now.b.first, now.c.first};
}

}  // namespace

Assembler::Assembler(std::size_t instructions, int lanes)
    : CodeGenerator((instructions + 1) * kMostBytesOfAnInstruction, Xbyak::DontSetProtectRWE),
      lanes_(lanes),
      cache_((lanes == 8 ? 32 : 16) - 2),
      spare_(vector(static_cast<int>(cache_.size()))),
      minus_zero_(vector(spare_.getIdx() + 1)) {
  // A sanitizer reads the bytes before a function that it calls through a pointer.
  nop(16);
}

int Assembler::operands_of(const Instruction& now) {
  const bool is_plain_place = now.place.indices < 0;
  if (now.fusion == Fusion::scatter) {
    return now.op == Op::sum && now.place.memory == formula::Memory::out && is_plain_place ? 1 : -1;
  }
  if (now.fusion == Fusion::guarded_product) return 2;
  if (now.op == Op::multiply_add) return 3;
  if (now.fusion != Fusion::none) return -1;
  switch (now.op) {
    case Op::constant:
      return 0;
    case Op::coordinate:
      return is_plain_place ? 0 : -1;
    case Op::negate:
    case Op::abs:
    case Op::sqrt:
    case Op::or_zero:
      return 1;
    case Op::add:
    case Op::subtract:
    case Op::multiply:
    case Op::divide:
    case Op::min:
    case Op::max:
      return 2;
    default:
      return -1;
  }
}

// The interpreter is taken to read all three operands, and whatever is left at the end.
std::vector<Assembler::NextUses> Assembler::next_uses(std::span<const Instruction> all, int slots) {
  const auto count = static_cast<int>(all.size());
  std::vector<int> next(slots, count);
  std::vector<NextUses> uses(count);
  for (int at = count - 1; at >= 0; --at) {
    const Instruction& now = all[at];
    const int operands = operands_of(now);
    if (operands >= 0 && now.fusion != Fusion::scatter) {
      uses[at].target = std::exchange(next[now.target], kNever);
    }
    const std::array read = slots_read_by(now);
    for (int k = 0; k < 3; ++k) uses[at].operands.at(k) = next[read.at(k)];
    for (int k = 0; k < (operands < 0 ? 3 : operands); ++k) next[read.at(k)] = at;
  }
  return uses;
}

formula::Routine Assembler::routine(std::span<const Instruction> run,
                                    std::span<const NextUses> uses) {
  const auto start = getCurr<formula::Routine>();
  broadcast(minus_zero_, -0.0);
  for (std::size_t i = 0; i < run.size(); ++i) translate(run[i], uses[i]);
  for (int number = 0; number < std::ssize(cache_); ++number) write_back(number);
  vzeroupper();
  ret();
  return start;
}

Xbyak::Xmm Assembler::vector(int number) const {
  return {lanes_ == 8 ? Xbyak::Operand::ZMM : Xbyak::Operand::YMM, number};
}

// A routine's three arguments arrive in rdi, rsi and rdx.
Xbyak::Address Assembler::pack_at(const Xbyak::Reg64& base, int place) const {
  return ptr[base + sizeof(double) * lanes_ * place];
}

void Assembler::broadcast(const Xbyak::Xmm& target, double value) {
  const Xbyak::Xmm low(target.getIdx());
  mov(rax, std::bit_cast<std::uint64_t>(value));
  vmovq(low, rax);
  vpbroadcastq(target, low);
}

// Stores the value if its slot does not have it yet, and frees the register.
void Assembler::write_back(int number) {
  const Cached cached = std::exchange(cache_[number], {});
  if (!cached.is_stored) vmovupd(pack_at(rdi, cached.slot), vector(number));
}

int Assembler::take_register() {
  const auto number =
      static_cast<int>(std::ranges::max_element(cache_, {}, &Cached::next_use) - cache_.begin());
  write_back(number);
  return number;
}

int Assembler::fetch(int slot) {
  auto number = static_cast<int>(std::ranges::find(cache_, slot, &Cached::slot) - cache_.begin());
  if (number == std::ssize(cache_)) {
    number = take_register();
    vmovupd(vector(number), pack_at(rdi, slot));
  }
  cache_[number] = {slot, kInUse, cache_[number].is_stored};
  return number;
}

void Assembler::translate(const Instruction& now, const NextUses& uses) {
  const int operands = operands_of(now);
  std::array<int, 3> numbers{};
  for (int k = 0; k < operands; ++k) numbers.at(k) = fetch(slots_read_by(now).at(k));
  // The CPU's multiply-add overwrites the term that it adds to.
  const bool is_in_place = operands == 3 && uses.operands[2] == kNever;
  const int target = is_in_place ? numbers[2] : take_register();
  if (operands == 3 && !is_in_place) vmovapd(vector(target), vector(numbers[2]));
  compute(now, vector(target), vector(numbers[0]), vector(numbers[1]));
  for (int k = 0; k < operands; ++k) {
    Cached& cached = cache_[numbers.at(k)];
    cached.next_use = uses.operands.at(k);
    if (cached.next_use == kNever) cached = {};
  }
  if (now.fusion != Fusion::scatter && uses.target != kNever) {
    cache_[target] = {now.target, uses.target, false};
  }
}

// The CPU's minimum and maximum return their second operand if either is NaN.
void Assembler::compute(const Instruction& now, const Xbyak::Xmm& target, const Xbyak::Xmm& a,
                        const Xbyak::Xmm& b) {
  const auto or_zero = [&](const Xbyak::Xmm& x) {
    vminpd(spare_, x, minus_zero_);
    vmaxpd(target, x, minus_zero_);
    vaddpd(target, target, spare_);
  };
  switch (now.op) {
    case Op::constant:
      broadcast(target, now.value);
      break;
    case Op::coordinate:
      vmovupd(target, pack_at(rsi, now.place.offset));
      break;
    case Op::sum:
      vmovupd(target, pack_at(rdx, now.place.offset));
      now.place.subtracts ? vsubpd(target, target, a) : vaddpd(target, target, a);
      vmovupd(pack_at(rdx, now.place.offset), target);
      break;
    case Op::negate:
      vxorpd(target, minus_zero_, a);
      break;
    case Op::abs:
      vandnpd(target, minus_zero_, a);
      break;
    case Op::sqrt:
      vsqrtpd(target, a);
      break;
    case Op::or_zero:
      if (now.fusion == Fusion::guarded_product) vmulpd(target, a, b);
      or_zero(now.fusion == Fusion::guarded_product ? target : a);
      break;
    case Op::add:
      vaddpd(target, a, b);
      break;
    case Op::subtract:
      vsubpd(target, a, b);
      break;
    case Op::multiply:
      vmulpd(target, a, b);
      break;
    case Op::divide:
      vdivpd(target, a, b);
      break;
    case Op::multiply_add:
      if (now.fusion == Fusion::none) vfmadd231pd(target, a, b);
      if (now.fusion == Fusion::multiply_subtract) vfmsub231pd(target, a, b);
      if (now.fusion == Fusion::subtract_product) vfnmadd231pd(target, a, b);
      break;
    default:
      // Both orders give the same number, unless one gives NaN. Its bits then survive the `or`.
      now.op == Op::min ? vminpd(spare_, a, b) : vmaxpd(spare_, a, b);
      now.op == Op::min ? vminpd(target, b, a) : vmaxpd(target, b, a);
      vorpd(target, target, spare_);
  }
}

}  // namespace swarmfit::backends::simd
