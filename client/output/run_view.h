#pragma once

#include <cstdio>
#include <map>
#include <string>

#include "client/output/format.h"
#include "client/output/progress_bar.h"
#include "reprise/v1/service.pb.h"

namespace reprise {

// Shows a run's journal as it comes: its log, a line for each evaluation, and a progress bar.
class RunView {
 public:
  explicit RunView(std::FILE* lines) : lines_(lines) {}

  void Show(const v1::WatchRunResponse& response);

 private:
  struct Mean {
    double sum = 0;
    int64_t count = 0;
  };

  void TakePoint(const std::string& name, int64_t step, double value);
  void TakeEvent(const v1::Event& event);
  // Prints the figures of the last step, if it had an evaluation.
  void FinishStep();
  void PrintLine(const std::string& line);

  std::FILE* lines_;
  ProgressBar bar_;
  v1::TrainingPlan plan_;
  int64_t step_ = 0;
  std::map<std::string, Mean> training_;  // Since the last line.
  Figures epoch_means_;
  Figures validation_;
  Figures test_;
};

}  // namespace reprise
