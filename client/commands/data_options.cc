#include "client/commands/data_options.h"

#include <filesystem>

#include "common/text/printable.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/data/infer/notes.h"
#include "core/spec/files.h"
#include "core/spec/load.h"

namespace reprise {
namespace {

bool IsDataOverride(const std::string& argument) {
  return argument.starts_with("data.") && argument.find('=') != std::string::npos;
}

}  // namespace

CLI::Option* InferenceOptions::Declare(CLI::App& verb) {
  CLI::Option* target = verb.add_option("--target", target_,
                                        "The column to predict; the spec is inferred from the data")
                            ->check(CheckUtf8)
                            ->type_name("COLUMN");
  verb.add_option("--task", task_, "Worked out from the target unless given")
      ->check(CLI::IsMember({"classification", "regression"}))
      ->needs(target);
  return target;
}

std::string InferenceOptions::Infer(Client& client, const std::string& data,
                                    std::vector<std::string>& overrides) const {
  v1::JobSpec known;
  known.mutable_data()->add_train(RealPath(data));
  std::erase_if(overrides, [&](const std::string& text) {
    if (!IsDataOverride(text) && !text.starts_with("model.exported=")) return false;
    ApplyOverrides(known, {&text, 1});
    return true;
  });
  v1::InferSpecRequest request;
  *request.mutable_data() = known.data();
  request.set_target(target_);
  if (known.model().has_exported()) request.set_exported(known.model().exported());
  if (!task_.empty()) {
    request.set_task(task_ == "regression" ? v1::Head::TASK_REGRESSION
                                           : v1::Head::TASK_CLASSIFICATION);
  }
  return client.InferSpec(request);
}

v1::JobSpec InferenceOptions::Load(Client& client, const std::string& file,
                                   std::vector<std::string> overrides) const {
  if (given()) {
    const std::string yaml = Infer(client, file, overrides);
    for (const std::string_view note : NotesOfInferredSpec(yaml)) {
      fmt::print(stderr, "{}\n", Printable(note));
    }
    return ParseSpec(yaml, overrides);
  }
  const std::filesystem::path extension = WithoutGzip(file).extension();
  const bool other_format = FormatOf({}, file) != v1::DataSpec::FORMAT_CSV && extension != ".json";
  if (other_format || extension == ".csv" || extension == ".tsv") {
    throw Invalid("{} is data, not a spec; add --target COLUMN to infer one from it", file);
  }
  return LoadSpec(file, overrides);
}

void SubjectOptions::Declare(CLI::App& verb) {
  AddRun(verb, run_);
  verb.add_option("DATA", arguments_,
                  "Files, read as the run's were unless data.KEY=VALUE says otherwise")
      ->required()
      ->check(CheckUtf8)
      ->type_name("");
  AddFrom(verb, checkpoint_);
  AddJsonOrCsv(verb, json_, csv_);
}

v1::ModelAndFiles SubjectOptions::Resolve(Client& client) const {
  v1::Run run = client.Get(run_);
  v1::ModelAndFiles subject;
  subject.set_run(std::to_string(run.id()));
  subject.set_checkpoint(checkpoint_);
  for (const std::string& argument : arguments_) {
    if (IsDataOverride(argument)) {
      ApplyOverrides(*run.mutable_spec(), {&argument, 1});
    } else {
      subject.add_files(RealPath(argument));
    }
  }
  *subject.mutable_data() = run.spec().data();
  return subject;
}

}  // namespace reprise
