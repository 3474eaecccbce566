#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {

// A tensor whose bytes live elsewhere, in row-major order.
struct TensorView {
  std::string name;
  std::string dtype;  // As safetensors spells it: F32, I64, U8 and so on.
  std::vector<int64_t> shape;
  std::string_view bytes;
};

// The bytes that a tensor of this type and shape takes. Throws kDataLoss where there is none such.
uint64_t ByteSize(const TensorView& tensor);

struct Safetensors {
  std::vector<TensorView> tensors;  // In the order of their bytes.
  std::map<std::string, std::string> metadata;
};

// `file` must outlive the result. Throws kDataLoss for a file that is not whole.
Safetensors ParseSafetensors(std::string_view file);

std::string WriteSafetensors(std::span<const TensorView> tensors,
                             const std::map<std::string, std::string>& metadata = {});

}  // namespace reprise
