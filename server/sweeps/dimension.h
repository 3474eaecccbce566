#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "reprise/v1/sweep.pb.h"

namespace reprise {

constexpr int64_t kMostTrials = 10'000;

// One value of a parameter.
struct Setting {
  std::string override;  // `key=value`.
  v1::Cell cell;         // A number where the spec reads it as one.
};

// The values that one parameter of a sweep can take.
class Dimension {
 public:
  // Learns the key's type by trying values on the spec, so that each reads just as an override
  // would. Throws kInvalidArgument.
  Dimension(const v1::SweepParameter& parameter, const v1::JobSpec& spec,
            const std::string& folder);

  // Empty for `uniform` and `loguniform`.
  const std::vector<Setting>& choices() const { return choices_; }
  Setting Draw(Random random) const;

 private:
  class Probe;

  void ReadChoices(const std::vector<std::string>& items, const Probe& probe);
  void ReadInterval(const std::vector<std::string>& items, const Probe& probe);

  std::string key_;
  std::vector<Setting> choices_;
  double low_ = 0;
  double high_ = 0;
  bool logarithmic_ = false;
  bool whole_ = false;
};

}  // namespace reprise
