#pragma once

#include <cstdint>
#include <deque>
#include <string>

#include "reprise/v1/run.pb.h"

namespace reprise {

// One line on standard error that is drawn over and over, where that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { Clear(); }

  // Notes when a step was taken, for the speed. A step that goes back starts the measure again.
  void NoteStep(int64_t step, int64_t time_ms);
  void ForgetSpeed() { recent_.clear(); }

  void Draw(const v1::Run& run);
  // Call before printing anything else.
  void Clear();

  // The line for a terminal of this width.
  std::string Render(const v1::Run& run, size_t width) const;

 private:
  struct Sample {
    int64_t step;
    int64_t time_ms;
  };

  bool enabled_;
  bool drawn_ = false;
  std::deque<Sample> recent_;
};

}  // namespace reprise
