#pragma once

#include <string>
#include <vector>

#include "core/data/infer/profile.h"

namespace reprise {

// What the first rows of the training files show.
struct Survey {
  v1::DataSpec data;  // As given, and marked where the files have no header.
  int64_t sampled_rows = 0;
  int64_t rows = 0;  // An estimate, where it is more than were sampled.
  Profile target;
  std::vector<Profile> columns;  // All the others.
};

Survey SurveyData(v1::DataSpec data, const std::string& target);

}  // namespace reprise
