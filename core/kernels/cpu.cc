#include "core/kernels/cpu.h"

#include <cpuid.h>

#include <array>
#include <atomic>
#include <oneapi/dnnl/dnnl.hpp>

#include "core/base/error.h"

namespace reprise::kernels {
namespace {

std::atomic<bool> use_bf16 = false;

bool HasIsa(dnnl::cpu_isa wanted) {
  const auto bits = static_cast<unsigned>(wanted);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & bits) == bits;
}

}  // namespace

Isa BestIsa() {
  if (HasIsa(dnnl::cpu_isa::avx512_core)) return Isa::kAvx512;
  return HasIsa(dnnl::cpu_isa::avx2) ? Isa::kAvx2 : Isa::kBaseline;
}

std::string DescribeCpu() {
  // oneDNN blocks its sums by the cache sizes, which go with the model.
  std::array<unsigned, 13> brand{};
  for (size_t part = 0; part < 3; ++part) {
    unsigned* words = &brand[part * 4];
    __get_cpuid(0x80000002 + part, words, words + 1, words + 2, words + 3);
  }
  const dnnl::version_t& version = *dnnl::version();
  return fmt::format("{}, oneDNN {}.{}.{} with ISA {:#x}",
                     reinterpret_cast<const char*>(brand.data()), version.major, version.minor,
                     version.patch, static_cast<unsigned>(dnnl::get_effective_cpu_isa()));
}

bool HasBf16Instructions() { return HasIsa(dnnl::cpu_isa::avx512_core_bf16); }

void UseBf16(bool on) {
  if (on && BestIsa() != Isa::kAvx512) {
    throw Error(Code::kFailedPrecondition,
                "train.precision: bf16 needs a processor with AVX-512; use fp32 on this one");
  }
  use_bf16 = on;
}

bool UsesBf16() { return use_bf16; }

}  // namespace reprise::kernels
