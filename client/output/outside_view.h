#pragma once

#include <cstdio>
#include <optional>

#include "client/output/format.h"
#include "reprise/v1/service.pb.h"

namespace reprise {

// Shows the journal of a run trained elsewhere, of whose metrics nothing is known: its log, and now
// and then a line with the latest of each. Lines come further apart as the run gets older.
class OutsideView {
 public:
  explicit OutsideView(std::FILE* lines) : lines_(lines) {}

  void Show(const v1::WatchRunResponse& response);

 private:
  void PrintFigures();

  std::FILE* lines_;
  Figures figures_;  // Since the last line.
  int64_t step_ = 0;
  std::optional<int64_t> first_time_ms_;
  int64_t time_ms_ = 0;
  int64_t next_line_ms_ = 0;
  bool caught_up_ = false;
};

}  // namespace reprise
