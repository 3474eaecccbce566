#include "core/model/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace reprise {
namespace {

double Mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double Covariance(std::span<const double> a, std::span<const double> b) {
  const double mean_a = Mean(a);
  const double mean_b = Mean(b);
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum / static_cast<double>(a.size());
}

std::vector<double> Ranks(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto ties = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>(ties.begin() - sorted.begin()) +
                    static_cast<double>(ties.size()) / 2);
  }
  return ranks;
}

}  // namespace

double RootMeanSquaredError(std::span<const double> answers, std::span<const double> targets) {
  double sum = 0;
  for (size_t i = 0; i < answers.size(); ++i) sum += std::pow(answers[i] - targets[i], 2);
  return std::sqrt(sum / static_cast<double>(answers.size()));
}

double RSquared(std::span<const double> answers, std::span<const double> targets) {
  const double variance = Covariance(targets, targets);
  return variance > 0 ? 1 - std::pow(RootMeanSquaredError(answers, targets), 2) / variance : NAN;
}

double Pearson(std::span<const double> answers, std::span<const double> targets) {
  return Covariance(answers, targets) /
         std::sqrt(Covariance(answers, answers) * Covariance(targets, targets));
}

double Spearman(std::span<const double> answers, std::span<const double> targets) {
  if (std::isnan(Mean(answers))) return NAN;
  return Pearson(Ranks(answers), Ranks(targets));
}

}  // namespace reprise
