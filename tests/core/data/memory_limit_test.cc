#include "core/base/memory_limit.h"

#include <gtest/gtest.h>

#include "tests/core/support/scratch.h"

namespace reprise {
namespace {

TEST(MemoryLimit, IsTheLeastOnTheWayToTheControlGroup) {
  const test::Scratch root;
  root.Write("proc/self/cgroup", "0::/slurm/job/step\n");
  root.Write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  root.Write("sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  root.Write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  root.Write("sys/fs/cgroup/slurm/other/memory.max", "1\n");
  EXPECT_EQ(ControlGroupLimit(root.path()), 5000);

  // Version 1, in a container that sees its own group as the top.
  root.Write("proc/self/cgroup", "5:cpu:/slurm/other\n4:memory:/docker/1f\n0::/\n");
  root.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(ControlGroupLimit(root.path()), 3000);
}

}  // namespace
}  // namespace reprise
