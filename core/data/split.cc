#include "core/data/split.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"

namespace reprise {
namespace {

// A part's rows by class, with classes in the order of their first rows.
std::vector<std::vector<int64_t>> Strata(const Part& part, const Column* classes) {
  std::vector<std::vector<int64_t>> strata;
  absl::flat_hash_map<int32_t, size_t> stratum_of;
  for (int64_t row = part.begin; row < part.end; ++row) {
    const auto [entry, added] =
        stratum_of.try_emplace(classes != nullptr ? classes->codes[row] : 0, strata.size());
    if (added) strata.emplace_back();
    strata[entry->second].push_back(row);
  }
  return strata;
}

void Divide(const v1::DataSpec& data, const Part& part, const Column* classes,
            std::vector<Split>& split_of) {
  Random random(data.split_seed(), "split");
  std::vector<uint64_t> keys(part.end - part.begin);
  for (uint64_t& key : keys) key = random.Next();
  const auto key_of = [&](int64_t row) { return keys[row - part.begin]; };

  // What rounding leaves owed to a split is carried on to the next class.
  std::array<double, kSplits.size()> owed{};
  for (std::vector<int64_t>& rows : Strata(part, classes)) {
    auto next = rows.begin();
    for (const Split split : {Split::kTest, Split::kValidation}) {
      double& debt = owed[static_cast<int>(split)];
      debt += HeldOutShare(data, split) * static_cast<double>(rows.size());
      const int64_t count = std::clamp<int64_t>(std::llround(debt), 0, rows.end() - next - 1);
      std::ranges::nth_element(next, next + count, rows.end(), {}, key_of);
      for (const auto end = next + count; next != end; ++next) split_of[*next] = split;
      debt = std::min(debt - static_cast<double>(count), 0.5);
    }
  }
}

}  // namespace

SplitRows SplitTable(const v1::DataSpec& data, const Table& table, const Column* classes) {
  std::vector<Split> split_of;
  for (const Part& part : table.parts) {
    split_of.resize(part.end, part.split);
    if (part.divisible) Divide(data, part, classes, split_of);
  }
  SplitRows rows;
  for (int64_t row = 0; row < std::ssize(split_of); ++row) {
    rows[static_cast<int>(split_of[row])].push_back(row);
  }
  return rows;
}

}  // namespace reprise
