#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/commands/follow.h"
#include "client/output/json.h"
#include "client/output/outside_view.h"

namespace reprise {
namespace {

void PrintJsonLines(const v1::WatchRunResponse& response) {
  const v1::PointBatch& points = response.points();
  std::vector<std::string> names;
  std::ranges::transform(points.names(), std::back_inserter(names), JsonString);
  for (int i = 0; i < points.steps_size(); ++i) {
    fmt::print("{{\"type\":\"point\",{}}}\n",
               JsonPointMembers(names.at(points.name_indexes(i)), points.steps(i), points.values(i),
                                points.times_ms(i)));
  }
  for (const v1::Event& event : response.events()) fmt::print("{}\n", ToJson(event));
  std::fflush(stdout);
}

class WatchCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "watch", "Show a run's progress, from its start until it is at rest",
                "reprise watch 7");
    AddRun(*verb, run_);
    AddJson(*verb, json_)->description("Print each point and event as a line of JSON");
    return verb;
  }

  int Run() override {
    const v1::Run run = client().Get(run_);
    if (json_) return Follow(client(), run.id(), {}, PrintJsonLines);
    if (!run.outside()) return FollowProgress(client(), run.id(), stdout);
    OutsideView view(stdout);
    return Follow(client(), run.id(), {}, [&](const auto& response) { view.Show(response); });
  }

 private:
  std::string run_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeWatch() { return std::make_unique<WatchCommand>(); }

}  // namespace reprise
