#include <gmock/gmock.h>

#include "tests/support/sandbox.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Grpcurl : public Sandbox {
 protected:
  Finished Call(const std::string& method, const std::string& request) const {
    return Program({"grpcurl", "-plaintext", "-d", request, "unix://" + home_.socket().string(),
                    method})
        .Wait();
  }
};

TEST_F(Grpcurl, SubmitsAndWatchesThroughReflection) {
  Ok({"server", "start"});
  EXPECT_THAT(Call("grpc.health.v1.Health/Check", "{}").out, HasSubstr(R"("SERVING")"));
  const std::string request = R"({"request_id": "once", "spec": {
      "data": {"generator": {"spirals": {"rows": 200}}},
      "model": {"inputs": [{"columns": ["x", "y"]}],
                "heads": [{"target": ["arm"], "task": "TASK_CLASSIFICATION"}]}}})";
  // As after a lost reply.
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Finished submitted = Call("reprise.v1.RepriseService/SubmitRun", request);
    EXPECT_THAT(submitted.out, HasSubstr(R"("id": "1")")) << submitted;
  }
  const Finished watched = Call("reprise.v1.RepriseService/WatchRun", R"({"run": "1"})");
  EXPECT_EQ(watched.status, 0) << watched;
  EXPECT_THAT(watched.out, ContainsRegex("val/loss.*RUN_STATE_SUCCEEDED"));
  EXPECT_THAT(Call("reprise.v1.RepriseService/GetRun", R"({"run": "2"})").err,
              HasSubstr("NotFound"));
  EXPECT_THAT(Call("reprise.v1.RepriseService/SubmitRun", "{}").err, HasSubstr("InvalidArgument"));
  for (const std::string method : {"FetchWork", "ReportWork"}) {
    EXPECT_THAT(Call("reprise.worker.v1.WorkerService/" + method, "{}").err,
                HasSubstr("Unauthenticated"));
  }
}

using Programs = Sandbox;

TEST_F(Programs, OnlyTheServerLinksSqliteAndOnlyTheWorkerLibTorchAndArrow) {
  for (const std::string name :
       {"reprise", "reprise-server", "reprise-worker", "reprise-gateway"}) {
    const Finished loaded = Program({"ldd", Built(name.c_str())}, {"LD_DEBUG=libs"}).Wait();
    const std::string& libraries = loaded.out;
    EXPECT_THAT(loaded.err, testing::HasSubstr("trying file=/"));
    EXPECT_EQ(loaded.err.find("trying file=lib"), std::string::npos) << "in the working folder";
    const auto links = [&](const char* library) {
      return libraries.find(library) != std::string::npos;
    };
    EXPECT_TRUE(links("libgrpc++")) << name;
    EXPECT_EQ(links("libsqlite3"), name == "reprise-server") << name;
    EXPECT_EQ(links("libtorch"), name == "reprise-worker") << name;
    EXPECT_EQ(links("libarrow"), name == "reprise-worker") << name;
    EXPECT_FALSE(links("not found")) << libraries;
  }
}

}  // namespace
}  // namespace reprise
