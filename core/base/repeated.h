#pragma once

#include <google/protobuf/repeated_field.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace reprise {

// Appends copies of a value. The Protobuf of CUDA builds has no `resize`, and ours deprecates
// `Resize`.
template <class T>
void AddCopies(google::protobuf::RepeatedField<T>* field, int64_t count,
               std::type_identity_t<T> value) {
  field->Reserve(field->size() + static_cast<int>(count));
  std::fill_n(google::protobuf::RepeatedFieldBackInserter(field), count, value);
}

}  // namespace reprise
