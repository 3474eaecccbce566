#include "client/commands/sweep_verbs.h"

#include <fmt/format.h>

#include "client/commands/follow.h"
#include "client/output/json.h"
#include "client/output/sweep_view.h"

namespace reprise {
namespace {

v1::Sweep AwaitRest(Client& client, int64_t sweep_id) {
  v1::Sweep sweep = client.WatchSweep(sweep_id, 1, [](const auto&) {}).sweep();
  fmt::print(stderr, "{}\n", DescribeProgress(sweep));
  return sweep;
}

v1::Sweep SetDeleted(Client& client, int64_t sweep_id, bool deleted) {
  v1::UpdateSweepRequest request;
  request.set_sweep(sweep_id);
  request.set_deleted(deleted);
  return client.UpdateSweep(request);
}

}  // namespace

void SweepVerbs::Declare(CLI::App& sweep) {
  sweep.require_subcommand(0, 1);
  const auto add = [&](const char* name, const char* summary, Action action) -> CLI::App& {
    CLI::App* verb = sweep.add_subcommand(name, summary)->footer("");
    names_.emplace_back(name);
    verb->callback([this, action] { action_ = action; });
    if (action != &SweepVerbs::List)
      verb->add_option("SWEEP", id_, "A sweep's id")->required()->type_name("");
    return *verb;
  };
  CLI::App& list = add("list", "List the sweeps, newest first", &SweepVerbs::List);
  listing_.Declare(list, "sweeps");
  CLI::App& show = add("show", "Print a sweep's leaderboard", &SweepVerbs::Show);
  listing_.Declare(show, "trials");
  AddJson(add("watch", "Follow its leaderboard until it is at rest", &SweepVerbs::Watch),
          listing_.json);
  add("wait", "Block until it is at rest; exit with 0 only if it succeeded", &SweepVerbs::Wait);
  add("stop", "Stop its trials, each with a snapshot", &SweepVerbs::Stop)
      .add_flag("--now", now_, "Skip the snapshots");
  add("resume", "Continue its stopped trials", &SweepVerbs::Resume)
      .add_flag("-f,--follow", follow_, "Follow its leaderboard until it is at rest");
  add("priority", "Change the priority of all its trials", &SweepVerbs::Prioritize)
      .add_option("N", priority_, "A higher one goes first, and preempts a lower one")
      ->required()
      ->type_name("");
  add("delete", "Delete all its trials", &SweepVerbs::Delete);
  add("restore", "Bring back its deleted trials", &SweepVerbs::Restore);
}

int SweepVerbs::List(Client& client) const {
  const v1::ListSweepsResponse listed = client.ListSweeps(listing_.MostRows());
  const std::vector<v1::Sweep> sweeps(listed.sweeps().begin(), listed.sweeps().end());
  if (listing_.json) {
    PrintJsonArray(sweeps);
  } else if (listing_.csv || !sweeps.empty()) {
    fmt::print("{}", listing_.csv ? SweepTable(sweeps).ToCsv() : SweepTable(sweeps).ToText());
  } else {
    fmt::print(stderr, "no sweeps yet; `reprise sweep --help` shows how to start one\n");
  }
  if (!listed.next_page_token().empty()) listing_.TellOfMore("sweeps");
  return 0;
}

int SweepVerbs::Show(Client& client) const {
  const v1::GetSweepResponse now = client.GetSweep(id_, listing_.MostRows());
  const OutputTable table = LeaderboardTable(now.sweep(), now.trials());
  if (listing_.json || listing_.csv) {
    fmt::print("{}", listing_.json ? ToJson(now) + "\n" : table.ToCsv());
    return 0;
  }
  fmt::print("{}\n{}\n\n{}", DescribeProgress(now.sweep()), DescribePlan(now.sweep().plan()),
             table.ToText());
  if (!now.next_page_token().empty()) listing_.TellOfMore("trials");
  return 0;
}

int SweepVerbs::Watch(Client& client) const {
  return FollowSweep(client, id_, stdout, listing_.json);
}

int SweepVerbs::Wait(Client& client) const {
  return AwaitRest(client, id_).state() == v1::RUN_STATE_SUCCEEDED ? 0 : 1;
}

int SweepVerbs::Stop(Client& client) const {
  client.StopSweep(id_, now_);
  AwaitRest(client, id_);
  return 0;
}

int SweepVerbs::Resume(Client& client) const {
  fmt::print(stderr, "{}\n", DescribeProgress(client.ResumeSweep(id_)));
  return follow_ ? FollowSweep(client, id_, stderr) : 0;
}

int SweepVerbs::Prioritize(Client& client) const {
  v1::UpdateSweepRequest request;
  request.set_sweep(id_);
  request.set_priority(priority_);
  client.UpdateSweep(request);
  fmt::print(stderr, "the trials of sweep {} have priority {}\n", id_, priority_);
  return 0;
}

int SweepVerbs::Delete(Client& client) const {
  SetDeleted(client, id_, true);
  fmt::print(stderr,
             "deleted sweep {0}; until `reprise gc`, `reprise sweep restore {0}` brings it back\n",
             id_);
  return 0;
}

int SweepVerbs::Restore(Client& client) const {
  fmt::print(stderr, "{}\n", DescribeProgress(SetDeleted(client, id_, false)));
  return 0;
}

}  // namespace reprise
