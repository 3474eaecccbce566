#pragma once

#include <arrow/result.h>

#include <string>

#include "core/base/error.h"

namespace reprise {

inline void Unwrap(const arrow::Status& status, const std::string& file) {
  if (!status.ok()) throw Invalid("cannot read {}: {}", file, status.message());
}

template <class T>
T Unwrap(arrow::Result<T> result, const std::string& file) {
  Unwrap(result.status(), file);
  return std::move(result).ValueUnsafe();
}

}  // namespace reprise
