#include <fmt/format.h>

#include "client/commands/command.h"
#include "common/text/printable.h"
#include "common/text/tags.h"

namespace reprise {
namespace {

class TagCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "tag", "Add or remove a run's tags, and print those that it then has",
                "reprise tag 7 baseline paper\n"
                "reprise tag 7 --remove paper");
    AddRun(*verb, run_);
    CLI::Option* const tags =
        verb->add_option("TAG", tags_, "The tags")->check(CheckUtf8)->type_name("");
    verb->add_flag("--remove", remove_, "Remove them instead")->needs(tags);
    return verb;
  }

  int Run() override {
    v1::UpdateRunRequest request;
    request.set_run(run_);
    (remove_ ? request.mutable_remove_tags() : request.mutable_add_tags())
        ->Add(tags_.begin(), tags_.end());
    const v1::Run run = tags_.empty() ? client().Get(run_) : client().Update(request);
    for (const std::string& tag : ShownTags(run)) fmt::print("{}\n", Printable(tag));
    return 0;
  }

 private:
  std::string run_;
  std::vector<std::string> tags_;
  bool remove_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeTag() { return std::make_unique<TagCommand>(); }

}  // namespace reprise
