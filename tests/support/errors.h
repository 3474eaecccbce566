#pragma once

#include <absl/functional/function_ref.h>
#include <gtest/gtest.h>

#include <string_view>

#include "core/base/error.h"

namespace reprise {

// Whether the action throws an Error with this code and these words.
inline testing::AssertionResult Refuses(Code code, std::string_view words,
                                        absl::FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "threw code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "threw nothing";
}

}  // namespace reprise
