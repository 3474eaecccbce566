#pragma once

#include "client/commands/command.h"
#include "core/base/text.h"

namespace reprise {

// `sweep list`, `sweep show` and the other verbs on sweeps that exist.
class SweepVerbs {
 public:
  void Declare(CLI::App& sweep);
  bool chosen() const { return action_ != nullptr; }
  // As Suggestion does, among their names.
  std::string Suggest(const std::string& word) const { return Suggestion(word, names_); }
  // Returns the exit status, or throws Error.
  int Run(Client& client) const { return (this->*action_)(client); }

 private:
  using Action = int (SweepVerbs::*)(Client&) const;

  int List(Client& client) const;
  int Show(Client& client) const;
  int Watch(Client& client) const;
  int Wait(Client& client) const;
  int Stop(Client& client) const;
  int Resume(Client& client) const;
  int Prioritize(Client& client) const;
  int Delete(Client& client) const;
  int Restore(Client& client) const;

  std::vector<std::string> names_;
  Action action_ = nullptr;
  int64_t id_ = 0;
  int64_t priority_ = 0;
  ListingOptions listing_;
  bool now_ = false;
  bool follow_ = false;
};

}  // namespace reprise
