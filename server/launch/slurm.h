#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "server/launch/launcher.h"

namespace reprise {

struct SlurmOptions {
  // For a run that names none. Empty or 0 leaves it to the cluster.
  std::string partition;
  int64_t allocation_minutes = 0;
  // Passed to each sbatch, before what the run asks for.
  std::vector<std::string> sbatch_options;
  // A folder that the nodes share, for what workers print. Empty to discard that.
  std::string log_folder;
  double poll_seconds = 10;
};

// A job as squeue tells of it.
struct SlurmJob {
  int64_t id = 0;
  std::string state;  // Such as PENDING.
  int status = 0;     // As from wait(2), once it has ended.
  std::string node;
  std::string reason;

  bool HasEnded() const;
  // Its processes have ended or been told to, and Slurm is cleaning up.
  bool IsEnding() const { return state == "COMPLETING"; }
};

// Slurm's commands, for the jobs of one store. Each throws kUnavailable where Slurm cannot say or
// do it now, which leaves unknown whether it took effect. No text passes through a shell.
class Slurm {
 public:
  // `store_name` tells this store's jobs from all others of the same user.
  Slurm(SlurmOptions options, const std::string& store_name);

  // Submits a job that runs `program` with these variables, and returns its id. Throws
  // kInvalidArgument where Slurm will never take it.
  int64_t Submit(const LaunchRequest& request, const std::string& program,
                 std::vector<std::string> environment) const;
  // With those that ended in the last few minutes.
  std::map<int64_t, SlurmJob> List() const;
  // Sends SIGTERM to running jobs, and leaves them their allocation.
  static void Signal(const std::vector<int64_t>& ids);
  static void Cancel(const std::vector<int64_t>& ids);
  // Those of them that still hold or await an allocation.
  static void CancelLive(const std::map<int64_t, SlurmJob>& jobs);

  WorkerExit DescribeEnd(const SlurmJob& job) const;

 private:
  SlurmOptions options_;
  std::string name_suffix_;
};

}  // namespace reprise
