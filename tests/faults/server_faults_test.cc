#include <gmock/gmock.h>

#include <csignal>

#include "common/rpc/calls.h"
#include "common/rpc/protocol.h"
#include "reprise/v1/service.grpc.pb.h"
#include "server/db/connection.h"
#include "tests/support/errors.h"
#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;

using ServerFaults = Sandbox;

TEST_F(ServerFaults, TwentyFirstCommandsStartOneServerAndASecondIsRefused) {
  std::vector<std::unique_ptr<Program>> commands(20);
  for (auto& command : commands) command = StartCli({"list", "--json"});
  for (const auto& command : commands) {
    const Finished result = command->Wait();
    EXPECT_EQ(result.out, "[]\n") << result;
  }
  const std::string log = FileBytes(home_.log());
  ASSERT_THAT(log, HasSubstr("listens on"));
  EXPECT_EQ(log.find("listens on"), log.rfind("listens on"));

  const pid_t first = ServerProcess();
  const Finished second = Cli({"server", "run"});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("already runs"));
  EXPECT_EQ(client_.GetServer().process_id(), first);
}

TEST_F(ServerFaults, SigtermLeavesJobsQueuedAndClientsWaitForTheNextServer) {
  const auto server = StartCli({"server", "run", "--log-level", "debug"});
  Await("the server", [&] { return home_.ServerListens(); });
  const std::string run = Submit({kEndless});
  const auto waiter = StartCli({"wait", run});
  Await("its call", [&] { return server->Err().find("GetRunRequest") != std::string::npos; });
  const auto watcher = StartCli({"watch", run, "--json"});
  Await("its points", [&] { return watcher->Out().find("val/loss") != std::string::npos; });
  kill(server->pid(), SIGTERM);
  const Finished ended = server->Wait();
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(ended.err, ContainsRegex("running: attempt 1.*run 1 queued.*stopped"));
  EXPECT_THAT(FileBytes(home_.log()), HasSubstr("run 1 queued"));
  Await("the notice", [&] { return watcher->Err().find("waiting") != std::string::npos; });
  EXPECT_FALSE(home_.ServerProcess());

  Ok({"server", "start"});
  const v1::Run resumed = AwaitAttempt(run, 2);
  EXPECT_EQ(resumed.plan().start_step(), resumed.attempts(0).end_step());
  KillServer();
  Ok({"server", "start"});
  AwaitAttempt(run, 3);
  Ok({"stop", run});
  EXPECT_THAT(waiter->Wait().err, HasSubstr("run 1 stopped"));
  // What it saw across both restarts is what one unbroken replay gives.
  EXPECT_TRUE(watcher->Wait().out == Ok({"watch", run, "--json"}));
}

TEST_F(ServerFaults, OnlyItsUserCanReachTheSocketAndTheStore) {
  fs::permissions(home_.folder(), fs::perms::all);
  fs::permissions(home_.socket().parent_path(), fs::perms::all);
  Ok({"list"});
  ASSERT_TRUE(fs::exists(home_.database()) && fs::exists(home_.socket()));
  for (const auto& entry : fs::recursive_directory_iterator(home_.folder())) {
    EXPECT_EQ(entry.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << entry;
  }
}

TEST_F(ServerFaults, AForeignDatabaseIsExplainedByTheFirstCommand) {
  Connection(home_.database()).Script("CREATE TABLE recipes (name)");
  const Finished refused = Cli({"list"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("not a Reprise store"));
}

TEST_F(ServerFaults, AFaultInTheSettingsIsExplainedByTheFirstCommandWithTheirFile) {
  for (const auto& [settings, cause] : {std::pair{"data_root = ['/']", "data_root"},
                                        std::pair{"data-root = ['.']", "not an absolute path"},
                                        std::pair{"gpus = -1", "not in range"}}) {
    const std::string file = folder_.Write("home/server.toml", settings);
    EXPECT_THAT(Cli({"list"}).err, testing::AllOf(HasSubstr(cause), HasSubstr(file)));
  }
}

TEST_F(ServerFaults, ANewerClientIsToldWhatToDo) {
  Ok({"server", "start"});
  v1::ResumeRunRequest request;
  v1::TrainSpec& train = *request.mutable_spec()->mutable_train();
  v1::TrainSpec::GetReflection()->MutableUnknownFields(&train)->AddVarint(999, 1);
  EXPECT_TRUE(
      Refuses(Code::kUnimplemented, "reprise server stop", [&] { client_.Resume(request); }));

  grpc::ClientContext context;
  context.AddMetadata(kVersionKey, "999.0.0");
  v1::ListRunsResponse response;
  EXPECT_EQ(v1::RepriseService::NewStub(Dial(home_.Address()))
                ->ListRuns(&context, {}, &response)
                .error_code(),
            grpc::UNIMPLEMENTED);
}

TEST_F(ServerFaults, AnotherServerIsUsedAndNeverStarted) {
  variables_.insert(variables_.end(), {"REPRISE_SERVER=unix:" + home_.socket().string(),
                                       "http_proxy=http://127.0.0.1:1"});
  EXPECT_THAT(Cli({"list"}).err, HasSubstr("cannot reach the server at"));
  EXPECT_EQ(Cli({"server", "start"}).status, 2);
  variables_.emplace_back("REPRISE_SERVER=");
  Ok({"server", "start"});
  variables_.pop_back();
  EXPECT_EQ(Ok({"list", "--json"}), "[]\n");
}

TEST_F(ServerFaults, AProgramWithNoServerBesideItStartsTheOneOnThePath) {
  const std::filesystem::path program = folder_.path() / "outside";
  std::filesystem::copy_file(Built("reprise"), program);
  const auto list = [&](const std::filesystem::path& folder) {
    std::vector<std::string> variables = variables_;
    variables.push_back("PATH=" + folder.string());
    return Program({program, "list", "--json"}, variables).Wait();
  };
  EXPECT_THAT(list(folder_.path()).err, HasSubstr("cannot start reprise-server"));
  EXPECT_EQ(list(std::filesystem::path(Built("reprise")).parent_path()).out, "[]\n");
}

class OddHome : public Sandbox {
 protected:
  OddHome() : Sandbox(std::string(200, 'a') + "/100% odd? #é/" + std::string(200, 'b')) {}
};

TEST_F(OddHome, ALongPathWorks) { EXPECT_EQ(client_.Get(Train()).step(), 189); }

}  // namespace
}  // namespace reprise
