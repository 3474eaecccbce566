#pragma once

#include <vector>

#include "core/data/batch/batch.h"

namespace reprise {

// Compares one head's outputs with its targets, batch by batch, for figures over all of them.
class Meter {
 public:
  Meter(const v1::Head& head, const v1::Fitted& fitted);

  // `target` is aligned with the output.
  void Add(const Flow& output, const at::Tensor& target);

  // NaN where the data cannot give it. Takes a v1::Head::Metric.
  double Figure(int metric) const;

 private:
  struct Share {
    int64_t hits = 0;
    int64_t total = 0;

    void Add(bool hit) {
      hits += hit ? 1 : 0;
      ++total;
    }
    double value() const { return static_cast<double>(hits) / static_cast<double>(total); }
  };
  // For one class or binary output: how often it was the answer, the target, and both.
  struct Tally {
    int64_t answered = 0;
    int64_t wanted = 0;
    int64_t both = 0;
  };
  // For one regression output, in the target's own units.
  struct Series {
    std::vector<double> answers;
    std::vector<double> targets;
  };

  void AddNumbers(const at::Tensor& outputs, const at::Tensor& target);
  double MacroF1() const;
  double MeanOverOutputs(double (*figure)(std::span<const double>, std::span<const double>)) const;

  const v1::Head* head_;
  const v1::Fitted* fitted_;
  bool wants_perplexity_;
  Share accuracy_;
  Share node_accuracy_;
  Share exact_match_;
  double surprise_ = 0;
  int64_t surprises_ = 0;
  std::vector<Tally> tallies_;
  std::vector<Series> series_;
};

// How many of a batch's targets were met, and how many there are. For trees, at the roots.
std::pair<int64_t, int64_t> CountHits(const Flow& output, const at::Tensor& target);

}  // namespace reprise
