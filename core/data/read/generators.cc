#include <array>
#include <cmath>
#include <numbers>

#include "core/base/random.h"
#include "core/data/read/readers.h"

namespace reprise {
namespace {

using NamedColumns = std::map<std::string, Column>;

NamedColumns MakeSpirals(const v1::Spirals& spec, Random& random) {
  Column x = ScalarColumn();
  x.rows = spec.rows();
  Column y = x;
  Column arm = x;
  for (int64_t row = 0; row < spec.rows(); ++row) {
    const int64_t which = row % spec.arms();
    const double radius = 0.1 + 0.9 * random.Uniform();
    const double turns = radius + static_cast<double>(which) / static_cast<double>(spec.arms());
    const double angle = 2 * std::numbers::pi * turns;
    x.numbers.push_back(
        static_cast<float>(radius * std::cos(angle) + spec.noise() * random.Normal()));
    y.numbers.push_back(
        static_cast<float>(radius * std::sin(angle) + spec.noise() * random.Normal()));
    arm.AddWord(std::to_string(which));
  }
  return {{"x", std::move(x)}, {"y", std::move(y)}, {"arm", std::move(arm)}};
}

NamedColumns MakeReber(const v1::Reber& spec, Random& random) {
  constexpr std::string_view kSymbols = "BTPSXVE";
  // For states 1 to 5 of the inner grammar: the two symbols that may follow, and where each leads.
  struct Fork {
    std::string_view symbols;
    std::array<int, 2> to;
  };
  constexpr std::array<Fork, 5> kForks{
      {{"TP", {2, 3}}, {"SX", {2, 4}}, {"TV", {3, 5}}, {"SX", {6, 3}}, {"PV", {4, 6}}}};

  Column symbols = ListColumn();
  Column next = ListColumn(std::ssize(kSymbols));
  const auto emit = [&](std::string_view symbol, std::string_view legal) {
    symbols.AddWord(symbol);
    for (const char candidate : kSymbols) {
      next.numbers.push_back(legal.find(candidate) != std::string_view::npos ? 1 : 0);
    }
  };
  for (int64_t row = 0; row < spec.rows(); ++row) {
    const std::string_view outer = random.Below(2) == 0 ? "T" : "P";
    emit("B", "TP");
    emit(outer, "B");
    std::string_view symbol = "B";
    for (int state = 1; state != 6;) {
      const Fork& fork = kForks[state - 1];
      emit(symbol, fork.symbols);
      const int64_t branch = random.Below(2);
      symbol = fork.symbols.substr(branch, 1);
      state = fork.to[branch];
    }
    emit(symbol, "E");
    emit("E", outer);
    emit(outer, "E");  // The closing E has nothing after it, so it is no input.
    symbols.EndList();
    next.EndList();
  }
  return {{"symbols", std::move(symbols)}, {"next", std::move(next)}};
}

NamedColumns MakeParity(const v1::Parity& spec, Split split, Random& random) {
  const int64_t shortest = split == Split::kTest ? spec.max_length() + 1 : 1;
  const int64_t longest = split == Split::kTest ? spec.test_length() : spec.max_length();
  Column bits = ListColumn();
  Column parity = ListColumn();
  for (int64_t row = 0; row < spec.rows(); ++row) {
    int64_t ones = 0;
    for (int64_t left = shortest + random.Below(longest - shortest + 1); left > 0; --left) {
      const int64_t bit = random.Below(2);
      ones += bit;
      bits.numbers.push_back(static_cast<float>(bit));
      parity.numbers.push_back(left == 1 ? static_cast<float>(ones % 2) : NAN);
    }
    bits.EndList();
    parity.EndList();
  }
  return {{"bits", std::move(bits)}, {"parity", std::move(parity)}};
}

}  // namespace

void GenerateExamples(Split split, const Reading& reading) {
  const v1::Generator& generator = reading.data.generator();
  Random random(reading.data.split_seed(), "generator", static_cast<uint64_t>(split));
  if (generator.has_spirals()) Deliver(MakeSpirals(generator.spirals(), random), reading);
  if (generator.has_reber()) Deliver(MakeReber(generator.reber(), random), reading);
  if (generator.has_parity()) Deliver(MakeParity(generator.parity(), split, random), reading);
}

}  // namespace reprise
