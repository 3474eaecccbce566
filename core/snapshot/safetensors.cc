#include "core/snapshot/safetensors.h"

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace reprise {
namespace {

constexpr uint64_t kMaxHeaderBytes = 100'000'000;
constexpr const char* kMetadataKey = "__metadata__";

Error Damaged(std::string_view cause) {
  return {Code::kDataLoss, "not a whole safetensors file: {}", cause};
}

}  // namespace

uint64_t ByteSize(const TensorView& tensor) {
  static const std::map<std::string, uint64_t> kWidths{
      {"BOOL", 1}, {"U8", 1},  {"I8", 1},  {"I16", 2}, {"U16", 2}, {"F16", 2}, {"BF16", 2},
      {"I32", 4},  {"U32", 4}, {"F32", 4}, {"I64", 8}, {"U64", 8}, {"F64", 8}};
  const auto width = kWidths.find(tensor.dtype);
  if (width == kWidths.end()) {
    throw Error(Code::kDataLoss, "{} has the unknown type {}", Quoted(tensor.name),
                Quoted(tensor.dtype));
  }
  uint64_t size = width->second;
  for (const int64_t extent : tensor.shape) {
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size)) {
      throw Error(Code::kDataLoss, "{} has an impossible shape", Quoted(tensor.name));
    }
  }
  return size;
}

Safetensors ParseSafetensors(std::string_view file) {
  uint64_t header_size = 0;
  if (file.size() < sizeof header_size) throw Damaged("it is too short");
  std::memcpy(&header_size, file.data(), sizeof header_size);
  file.remove_prefix(sizeof header_size);
  if (header_size > std::min<uint64_t>(file.size(), kMaxHeaderBytes)) {
    throw Damaged("its header is longer than the file, or than 100 MB");
  }
  const std::string_view data = file.substr(header_size);
  Safetensors parsed;
  std::vector<TensorView>& tensors = parsed.tensors;
  try {
    const auto header = ParseShallowJson(file.substr(0, header_size));
    for (const auto& [name, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
      if (name == kMetadataKey) {
        entry.get_to(parsed.metadata);
        continue;
      }
      TensorView tensor{name, entry.at("dtype"), entry.at("shape"), {}};
      const auto [begin, end] = entry.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
      if (begin > end || end > data.size() || end - begin != ByteSize(tensor)) {
        throw Damaged("the bytes of " + Quoted(name) + " do not fit its shape");
      }
      tensor.bytes = data.substr(begin, end - begin);
      tensors.push_back(std::move(tensor));
    }
  } catch (const nlohmann::json::exception&) {
    throw Damaged("its header is malformed");
  }
  std::ranges::stable_sort(tensors, {}, [](const TensorView& view) { return view.bytes.data(); });
  return parsed;
}

std::string WriteSafetensors(std::span<const TensorView> tensors,
                             const std::map<std::string, std::string>& metadata) {
  nlohmann::json header = nlohmann::json::object();
  if (!metadata.empty()) header[kMetadataKey] = metadata;
  size_t offset = 0;
  for (const TensorView& tensor : tensors) {
    header[tensor.name] = {{"dtype", tensor.dtype},
                           {"shape", tensor.shape},
                           {"data_offsets", {offset, offset + tensor.bytes.size()}}};
    offset += tensor.bytes.size();
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t header_size = text.size();

  std::string file;
  file.reserve(sizeof header_size + header_size + offset);
  PreferHugePages(file.data(), file.capacity());
  file.append(reinterpret_cast<const char*>(&header_size), sizeof header_size).append(text);
  for (const TensorView& tensor : tensors) file.append(tensor.bytes);
  return file;
}

}  // namespace reprise
