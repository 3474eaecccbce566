#pragma once

#include <span>

namespace reprise {

// Each is NaN where it is undefined, as for no values or constant ones.
double RootMeanSquaredError(std::span<const double> answers, std::span<const double> targets);
double RSquared(std::span<const double> answers, std::span<const double> targets);
double Pearson(std::span<const double> answers, std::span<const double> targets);
// Ties share their mean rank.
double Spearman(std::span<const double> answers, std::span<const double> targets);

}  // namespace reprise
