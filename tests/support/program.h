#pragma once

#include <absl/functional/function_ref.h>
#include <sys/types.h>

#include <ostream>
#include <string>
#include <vector>

#include "tests/core/support/scratch.h"

namespace reprise {

std::string FileBytes(const std::filesystem::path& file);

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

inline std::ostream& operator<<(std::ostream& stream, const Finished& result) {
  return stream << "status " << result.status << "\nout: " << result.out.substr(0, 2000)
                << "\nerr: " << result.err;
}

// A running program, with this process's environment less REPRISE_*, plus NAME=VALUE variables.
// Destroying it kills the program.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments,
                   const std::vector<std::string>& variables = {});
  ~Program();

  pid_t pid() const { return pid_; }
  // What it has printed so far.
  std::string Out() const { return FileBytes(folder_.path() / "out"); }
  std::string Err() const { return FileBytes(folder_.path() / "err"); }
  Finished Wait();

 private:
  test::Scratch folder_;
  pid_t pid_ = 0;
};

// Polls until the condition holds. Throws, naming what was awaited, after a minute.
void Await(const char* what, absl::FunctionRef<bool()> condition);

// Whether a process exists and is not a zombie.
bool IsAlive(pid_t pid);

// Whether `scripts/test --full` is running.
bool FullSize();

// Whether scripts/sanitize runs the tests, whose programs then take memory of their own.
bool Sanitized();

}  // namespace reprise
