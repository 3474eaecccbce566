#include "server/runs/input_files.h"

#include <sys/stat.h>

#include <algorithm>

#include "common/os/descriptor.h"
#include "common/rpc/data_roots.h"
#include "core/base/hash.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

v1::FileStamp Stamp(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) throw SystemError("read " + file);
  v1::FileStamp stamp;
  stamp.set_path(file);
  stamp.set_size(status.st_size);
  stamp.set_modify_time_ns(status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
  return stamp;
}

bool IsStamped(const v1::Run& run, const v1::FileStamp& now) {
  return std::ranges::any_of(run.inputs(), [&](const v1::FileStamp& then) {
    return then.path() == now.path() && then.size() == now.size() &&
           then.modify_time_ns() == now.modify_time_ns();
  });
}

bool WasTrainedOn(const v1::Run& run, const std::string& file) {
  const std::string hash = HashFile(file);
  return std::ranges::any_of(run.plan().files(),
                             [&](const v1::FileFingerprint& seen) { return seen.hash() == hash; });
}

}  // namespace

void StampInputs(v1::Run& run) {
  InheritRoots(run);
  run.clear_inputs();
  for (const auto& file : CheckInputFiles(run.spec())) *run.add_inputs() = Stamp(file);
}

void RequireUnchangedInputs(const v1::Run& run) {
  for (const v1::FileStamp& input : run.inputs()) {
    if (!IsStamped(run, Stamp(input.path()))) {
      throw Error(Code::kFailedPrecondition,
                  "{} has changed since the run was queued; `reprise resume {}` trains on it as it "
                  "is now",
                  input.path(), run.id());
    }
  }
}

void RestampSameData(v1::Run& run) {
  InheritRoots(run);
  v1::JobSpec data_alone;
  *data_alone.mutable_data() = run.spec().data();
  std::vector<std::filesystem::path> files;
  try {
    files = CheckInputFiles(data_alone);
  } catch (const Error& error) {
    throw Error(Code::kFailedPrecondition,
                "{}; if it has moved, give its new path, as in `reprise resume {} data.train=PATH`",
                error.what(), run.id());
  }
  google::protobuf::RepeatedPtrField<v1::FileStamp> stamps;
  for (const auto& file : files) {
    const v1::FileStamp& stamp = *stamps.Add() = Stamp(file);
    // The trainer checks a folder of images, once it has read them.
    if (!IsStamped(run, stamp) && !is_directory(file) && !WasTrainedOn(run, file)) {
      throw Error(
          Code::kFailedPrecondition,
          "{0} has changed: it is not the data on which run {1} has trained; put that back, "
          "or train on the new data with `reprise fork {1}`",
          file.string(), run.id());
    }
  }
  *run.mutable_inputs() = std::move(stamps);
}

}  // namespace reprise
