#include "server/sweeps/asha.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/text/run_state.h"

namespace reprise {
namespace {

constexpr double kWorst = std::numeric_limits<double>::infinity();

struct Entrant {
  double cost;
  const v1::Trial* trial;
  bool waits;  // Here, with a finite value.
};

// Those that have a value at a rung, the best first, and the earlier of two equals.
std::vector<Entrant> Standings(const v1::Sweep& sweep, std::span<const v1::Trial> trials,
                               int rung) {
  std::vector<Entrant> entrants;
  for (const v1::Trial& trial : trials) {
    if (trial.rung_values_size() < rung) continue;
    const double value = trial.rung_values(rung - 1);
    const bool sound = std::isfinite(value) && trial.state() != v1::RUN_STATE_FAILED;
    const double cost = sweep.higher_is_better() ? -value : value;
    entrants.push_back({sound ? cost : kWorst, &trial,
                        sound && trial.paused() && trial.rung_values_size() == rung});
  }
  std::ranges::stable_sort(entrants, std::less(), &Entrant::cost);
  return entrants;
}

// Without it, failures or too few trials could end a sweep with no trial trained to its end.
std::vector<int64_t> LastChance(const v1::Sweep& sweep, std::span<const v1::Trial> trials) {
  for (auto rung = static_cast<int>(sweep.plan().asha().rungs()); rung >= 1; --rung) {
    for (const Entrant& entrant : Standings(sweep, trials, rung)) {
      if (entrant.waits) return {entrant.trial->run_id()};
      if (entrant.trial->state() == v1::RUN_STATE_SUCCEEDED && entrant.cost != kWorst) return {};
    }
  }
  return {};
}

}  // namespace

v1::Rung RungOf(const v1::Asha& asha, int64_t number) {
  v1::Rung rung;
  rung.set_number(number);
  rung.set_share(std::pow(asha.reduction(), number - 1 - asha.rungs()));
  return rung;
}

std::vector<int64_t> Promotions(const v1::Sweep& sweep, std::span<const v1::Trial> trials) {
  const v1::Asha& asha = sweep.plan().asha();
  std::vector<int64_t> promoted;
  for (int rung = 1; rung <= asha.rungs(); ++rung) {
    const std::vector<Entrant> entrants = Standings(sweep, trials, rung);
    for (const Entrant& entrant : std::span(entrants).first(entrants.size() / asha.reduction())) {
      if (entrant.waits) promoted.push_back(entrant.trial->run_id());
    }
  }
  const bool idle = std::ranges::all_of(trials, AtRest, &v1::Trial::state);
  return promoted.empty() && idle ? LastChance(sweep, trials) : promoted;
}

}  // namespace reprise
