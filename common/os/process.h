#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/os/descriptor.h"

namespace reprise {

// An environment variable, unless it is unset or empty.
std::optional<std::string> Variable(const char* name);

// This process's variables, each as NAME=VALUE.
std::vector<std::string> Environment();

// A program in the same folder as this one.
std::filesystem::path SiblingProgram(const char* name);

std::string HostName();

// The cores that this process may use.
int AvailableCores();

// Starts a program in a process group of its own, with default signals, no input, and these as its
// only other descriptors. The caller reaps it.
pid_t Spawn(std::vector<std::string> arguments, std::vector<std::string> environment, int out,
            int err);

// Replaces this process with a program.
[[noreturn]] void Exec(std::vector<std::string> arguments);

// Waits for a child to end, and returns its exit status, or 128 plus the signal, as shells do.
int Reap(pid_t child);

struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

// Reads until every writer has closed, and returns the last bytes.
std::string ReadTail(const Descriptor& input, size_t max_bytes);

}  // namespace reprise
