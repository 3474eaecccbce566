// The client of the tracking benchmarks. It does one piece of work through the public API, and
// prints the seconds that each round took, one a line.

#include "client/api/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <span>

#include "common/os/clock.h"
#include "core/base/error.h"

namespace reprise {
namespace {

using Arguments = std::span<const std::string>;

void Time(int64_t rounds, absl::FunctionRef<void()> work) {
  for (int64_t round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    fmt::print("{}\n",
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}

void Require(bool condition, const char* what) {
  if (!condition) throw Error(Code::kInternal, "expected {}", what);
}

// Every bit of it is noise, so it does not compress.
double Uniform() {
  static std::mt19937_64 generator(std::random_device{}());
  return std::uniform_real_distribution()(generator);
}

// RUNS: each has 40 parameters and 10 metrics.
void Seed(Client& client, Arguments arguments) {
  for (int64_t left = std::stoll(arguments[0]); left > 0;) {
    v1::ImportRunsRequest request;
    for (; left > 0 && request.runs_size() < 1000; --left) {
      auto& entry = *request.add_runs();
      entry.mutable_outcome();
      v1::RunLog& log = *entry.mutable_open()->mutable_log();
      for (int i = 0; i < 40; ++i) {
        (*log.mutable_parameters())[fmt::format("p{}", i)] =
            std::to_string(static_cast<int>(Uniform() * 4));
      }
      for (int i = 0; i < 10; ++i) {
        log.mutable_points()->add_names(fmt::format("m{}", i));
        log.mutable_points()->add_name_indexes(i);
        log.mutable_points()->add_steps(1);
        log.mutable_points()->add_values(Uniform());
      }
    }
    client.Import(std::move(request));
  }
}

// NAME POINTS BATCH: a new run. Step 1,000 is a spike.
void Log(Client& client, Arguments arguments) {
  const int batch = std::stoi(arguments[2]);
  v1::OpenRunRequest open;
  open.set_name(arguments[0]);
  v1::LogRunRequest request;
  request.set_run(std::to_string(client.Open(open).id()));
  Time(1, [&] {
    for (int64_t step = 1, last = std::stoll(arguments[1]); step <= last;) {
      v1::PointBatch& points = *request.mutable_log()->mutable_points();
      points.Clear();
      points.add_names("loss");
      for (const int64_t now = NowMs(); step <= last && points.steps_size() < batch; ++step) {
        points.add_name_indexes(0);
        points.add_steps(step);
        points.add_values(step == 1000 ? 9 : Uniform());
        points.add_times_ms(now + points.steps_size());
      }
      request.set_sequence(step);
      client.Log(request);
    }
    client.End(request.run());
  });
}

// ROUNDS RUN POINTS
void Read(Client& client, Arguments arguments) {
  v1::ReadMetricsRequest request;
  request.set_run(arguments[1]);
  Time(std::stoll(arguments[0]), [&] {
    int64_t points = 0;
    client.ReadMetrics(request, [&](const v1::Series& series) { points += series.values_size(); });
    Require(points == std::stoll(arguments[2]), "every point");
  });
}

// ROUNDS RUN LAST_STEP
void Chart(Client& client, Arguments arguments) {
  v1::ReadCurveRequest request;
  request.set_run(arguments[1]);
  request.set_metric("loss");
  request.set_max_step(std::stoll(arguments[2]));
  Time(std::stoll(arguments[0]),
       [&] { Require(std::ranges::max(client.ReadCurve(request).max()) == 9, "the spike"); });
}

// ROUNDS FILTER KEY: the top 50, whole, with a count of all that match.
void Query(Client& client, Arguments arguments) {
  v1::ListRunsRequest request;
  request.set_filter(arguments[1]);
  request.set_order_by(arguments[2]);
  request.set_count(true);
  Time(std::stoll(arguments[0]), [&] {
    client.ListPages(request, 50,
                     [](const auto& page) { Require(page.runs_size() == 50, "50 runs"); });
  });
}

// RUN: the age of the oldest step in each response that follows the replay, until the run ends.
void Watch(Client& client, Arguments arguments) {
  v1::WatchRunRequest request;
  request.set_run(arguments[0]);
  bool live = false;
  client.Watch(request, [&](const v1::WatchRunResponse& response) {
    if (live && !response.points().times_ms().empty()) {
      fmt::print("{}\n", static_cast<double>(NowMs() - response.points().times_ms(0)) / 1000);
    }
    live = live || response.has_run();
  });
}

}  // namespace
}  // namespace reprise

int main(int argc, char** argv) try {
  using namespace reprise;  // NOLINT(google-build-using-namespace)
  const std::map<std::string, void (*)(Client&, Arguments)> works = {
      {"seed", Seed},   {"log", Log},     {"read", Read},
      {"chart", Chart}, {"query", Query}, {"watch", Watch}};
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Client client;
  client.GetServer();
  works.at(arguments.at(0))(client, std::span(arguments).subspan(1));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
