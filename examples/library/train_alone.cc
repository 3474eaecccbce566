// Trains a spec with the core library alone: no server, and nothing stored.
//   train_alone SPEC [key=value...]

#include <fmt/format.h>

#include <thread>

#include "core/spec/load.h"
#include "core/spec/resolve.h"
#include "core/train/trainer.h"

namespace {

class Printer : public reprise::Observer {
 public:
  void OnStart(const reprise::v1::TrainingPlan& /*plan*/) override {}
  void OnMetric(std::string_view name, int64_t step, double value) override {
    if (!name.starts_with("train/") && !name.starts_with("lr"))
      fmt::println("{} {} {}", name, step, value);
  }
  void OnLog(std::string_view line) override { fmt::println(stderr, "{}", line); }
  void OnReport(int64_t /*step*/, std::string_view text) override { OnLog(text); }
  void OnSnapshots(std::vector<reprise::Snapshot> /*snapshots*/) override {}
  bool StopRequested() override { return false; }
};

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("usage: train_alone SPEC [key=value...]");
    const std::vector<std::string> overrides(argv + 2, argv + argc);
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    Printer printer;
    reprise::Train({.spec = reprise::Resolve(reprise::LoadSpec(argv[1], overrides), cores)},
                   printer);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
