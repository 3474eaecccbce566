#pragma once

// Options of the verbs that take data.

#include <string>
#include <vector>

#include "client/commands/command.h"

namespace reprise {

// `DATA --target COLUMN [--task TASK]`, for `init`, `submit` and `sweep`.
class InferenceOptions {
 public:
  CLI::Option* Declare(CLI::App& verb);
  bool given() const { return !target_.empty(); }

  // The spec's YAML. Takes out of `overrides` those that tell how to read the data, and
  // `model.exported`, since the rest of the spec follows from them.
  std::string Infer(Client& client, const std::string& data,
                    std::vector<std::string>& overrides) const;

  // The spec in the file; or with a target, the one inferred from it.
  v1::JobSpec Load(Client& client, const std::string& file,
                   std::vector<std::string> overrides) const;

 private:
  std::string target_;
  std::string task_;
};

// `RUN DATA… [data.KEY=VALUE…] [--from CHECKPOINT] [--json|--csv]`, for `predict` and `evaluate`.
class SubjectOptions {
 public:
  void Declare(CLI::App& verb);
  v1::ModelAndFiles Resolve(Client& client) const;
  bool json() const { return json_; }
  bool csv() const { return csv_; }

 private:
  std::string run_;
  std::string checkpoint_;
  std::vector<std::string> arguments_;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace reprise
