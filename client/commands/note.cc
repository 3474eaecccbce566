#include <fmt/format.h>

#include "client/commands/command.h"
#include "common/text/printable.h"

namespace reprise {
namespace {

class NoteCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "note", "Add a line to a run's notes, and print them",
                             "reprise note 7 'Diverges without warm-up.'\n"
                             "reprise note 7 --replace ''");
    AddRun(*verb, run_);
    CLI::Option* const text =
        verb->add_option("TEXT", text_, "The line to add")->check(CheckUtf8)->type_name("");
    verb->add_flag("--replace", replace_, "Put it in place of all the notes")->needs(text);
    return verb;
  }

  int Run() override {
    v1::Run run = client().Get(run_);
    if (replace_ || !text_.empty()) {
      v1::UpdateRunRequest request;
      request.set_run(std::to_string(run.id()));
      request.set_notes(replace_ || run.notes().empty() ? text_ : run.notes() + "\n" + text_);
      run = client().Update(request);
    }
    if (!run.notes().empty()) fmt::print("{}\n", PrintableLines(run.notes()));
    return 0;
  }

 private:
  std::string run_;
  std::string text_;
  bool replace_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeNote() { return std::make_unique<NoteCommand>(); }

}  // namespace reprise
