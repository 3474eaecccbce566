#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/commands/command.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "common/text/run_state.h"

namespace reprise {
namespace {

OutputTable QueueTable(const v1::ListQueueResponse& queue) {
  OutputTable table(
      {"position", "id", "name", "state", "priority", "threads", "memory_gb", "gpu", "reason"});
  for (const v1::QueueEntry& entry : queue.entries()) {
    const double memory = entry.needs().memory_gb();
    const Cell any_gpu = Cell::Text(entry.needs().gpus() > 0 ? "any" : "");
    table.AddRow(
        {entry.has_position() ? Cell::Integer(entry.position()) : Cell(),
         Cell::Integer(entry.run_id()), Cell::Text(entry.name(), 30),
         Cell::Text(StateName(entry.state())), Cell::Integer(entry.priority()),
         Cell::Integer(entry.needs().cores()),
         memory > 0 ? Cell{fmt::format("{:.1f}", memory), fmt::format("{}", memory), true} : Cell(),
         entry.has_gpu() ? Cell::Integer(entry.gpu()) : any_gpu, Cell::Text(entry.reason())});
  }
  return table;
}

std::string DescribeUse(const v1::Amounts& used, const v1::Amounts& all) {
  std::vector<std::string> parts;
  if (all.has_jobs()) parts.push_back(fmt::format("{} of {} jobs", used.jobs(), all.jobs()));
  if (all.has_cores()) parts.push_back(fmt::format("{} of {} cores", used.cores(), all.cores()));
  if (all.has_memory_gb())
    parts.push_back(fmt::format("{:.1f} of {:.1f} GiB", used.memory_gb(), all.memory_gb()));
  if (all.gpus() > 0) parts.push_back(fmt::format("{} of {} GPUs", used.gpus(), all.gpus()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

class QueueCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "queue", "Show what runs, what waits, and why",
                             "reprise queue\n"
                             "reprise queue --json");
    listing_.Declare(*verb, "queued runs");
    return verb;
  }

  int Run() override {
    const v1::ListQueueResponse queue = client().ListQueue(listing_.MostRows());
    if (listing_.json) {
      PrintJsonArray(queue.entries());
    } else if (listing_.csv) {
      fmt::print("{}", QueueTable(queue).ToCsv());
    } else {
      if (!queue.entries().empty()) fmt::print("{}", QueueTable(queue).ToText());
      std::fflush(stdout);
      fmt::print(stderr, "{} in use; {} queued{}\n", DescribeUse(queue.used(), queue.capacity()),
                 queue.queued_runs(),
                 queue.next_page_token().empty() ? "" : ", and `--limit 0` lists all");
    }
    return 0;
  }

 private:
  ListingOptions listing_;
};

}  // namespace

std::unique_ptr<Command> MakeQueue() { return std::make_unique<QueueCommand>(); }

}  // namespace reprise
