#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <future>

#include "common/os/process.h"
#include "common/rpc/protocol.h"
#include "common/rpc/security.h"
#include "tests/lab/lab.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::HasSubstr;
using testing::Not;

class Access : public Lab {
 protected:
  Finished Grpcurl(std::vector<std::string> options, const std::vector<std::string>& words) const {
    options.insert(options.begin(), "grpcurl");
    options.push_back(address_);
    options.insert(options.end(), words.begin(), words.end());
    return Program(options).Wait();
  }

  // Every method that the server offers, by reflection, as `/SERVICE/METHOD`.
  std::vector<std::string> Methods() const {
    const auto list = [&](std::vector<std::string> words) -> std::vector<std::string> {
      words.insert(words.begin(),
                   {"grpcurl", "-plaintext", "unix://" + home_.socket().string(), "list"});
      return absl::StrSplit(Program(words).Wait().out, '\n', absl::SkipEmpty());
    };
    std::vector<std::string> methods;
    for (const std::string& service : list({})) {
      for (const std::string& name : list({service})) {
        methods.push_back(fmt::format("/{}/{}", service, name.substr(service.size() + 1)));
      }
    }
    return methods;
  }

  void ExpectEveryCallGuarded() {
    const std::string run = Submit({kEndless, "train.batch_size=1"});
    AwaitStep(run, 1);
    const std::string workers = VariableOf(WorkerOf(run), kWorkerTokenVariable);
    const std::string secret(SecretOf(token_));
    const std::vector<std::string> methods = Methods();
    ASSERT_THAT(methods, testing::IsSupersetOf(
                             {"/reprise.v1.RepriseService/SubmitRun",
                              "/reprise.worker.v1.WorkerService/ReportWork",
                              "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"}));
    for (const std::string& method : methods) {
      if (method.starts_with("/grpc.health.")) continue;
      const bool for_workers = method.starts_with("/reprise.worker.");
      for (const std::string& wrong :
           {std::string(), std::string("."), secret.substr(1), secret + "0",
            std::string(secret.size(), '0'), for_workers ? secret : workers}) {
        EXPECT_EQ(CallOverTcp(method, wrong), grpc::UNAUTHENTICATED) << method << " " << wrong;
      }
      if (for_workers) continue;
      EXPECT_THAT(CallOverTcp(method, secret),
                  Not(testing::AnyOf(grpc::UNAUTHENTICATED, grpc::UNAVAILABLE)))
          << method;
    }
    EXPECT_EQ(CallOverTcp("/grpc.health.v1.Health/Check", ""), grpc::OK);

    const char* const fetch = "/reprise.worker.v1.WorkerService/FetchWork";
    EXPECT_EQ(CallOverTcp(fetch, workers), grpc::OK);
    Ok({"stop", run});
    Ok({"resume", run});
    AwaitAttempt(run, 2);
    EXPECT_EQ(CallOverTcp(fetch, workers), grpc::UNAUTHENTICATED) << "its attempt has ended";
  }
};

TEST_F(Access, EveryCallOnLoopbackNeedsItsTokenButHealth) {
  Serve({"--listen", "127.0.0.1:0"});
  ExpectEveryCallGuarded();
  const Finished refused = RemoteWith(address_, "", {"list"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("needs a token; set REPRISE_TOKEN"));
  EXPECT_THAT(RemoteWith(address_, token_ + "\n", {"list"}).err, HasSubstr("odd character"));
  EXPECT_THAT(Grpcurl({"-plaintext", "-H", "authorization: Bearer " + token_}, {"list"}).out,
              HasSubstr("RepriseService"));
}

TEST_F(Access, OffLoopbackItIsTlsToTheCertificateThatTheTokenNames) {
  if (!OwnAddress()) GTEST_SKIP() << Lack();
  Serve({"--listen", "0.0.0.0:0", "--advertise", OwnAddress().value_or("")});
  ExpectEveryCallGuarded();
  EXPECT_THAT(Remote({"list"}).out, HasSubstr("spirals"));

  std::string another_server = token_;
  another_server.back() = another_server.back() == '0' ? '1' : '0';
  EXPECT_THAT(RemoteWith(address_, another_server, {"list"}).err,
              HasSubstr("not the one that the token names"));
  EXPECT_THAT(RemoteWith(address_, std::string(SecretOf(token_)), {"list"}).err,
              HasSubstr("all of REPRISE_TOKEN"));
  const std::string header = "authorization: Bearer " + token_;
  EXPECT_NE(Grpcurl({"-plaintext", "-connect-timeout", "1", "-H", header}, {"list"}).status, 0);
  EXPECT_THAT(
      Grpcurl({"-cacert", home_.private_file("tls.crt"), "-authority", "reprise", "-H", header},
              {"list"})
          .out,
      HasSubstr("RepriseService"));
}

TEST_F(Access, AClientSendsNoClearTextOffLoopback) {
  if (!OwnAddress()) GTEST_SKIP() << Lack();
  const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET};
  socklen_t size = sizeof(address);
  ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size), 0);
  ASSERT_EQ(listen(listener.get(), 1), 0);
  const auto first_byte_to = [&](const std::string& host) {
    auto client = std::async(std::launch::async, [&] {
      return RemoteWith(fmt::format("{}:{}", host, ntohs(address.sin_port)), "secret", {"list"});
    });
    Descriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    char byte = 0;
    EXPECT_EQ(read(connection.get(), &byte, 1), 1);
    connection = Descriptor();
    EXPECT_EQ(client.get().status, 1);
    return byte;
  };
  constexpr char kTlsHandshake = 22;
  EXPECT_EQ(first_byte_to(OwnAddress().value_or("")), kTlsHandshake);
  EXPECT_EQ(first_byte_to("127.0.0.1"), 'P') << "HTTP/2 opens with PRI";
}

TEST_F(Access, TheTokenLastsStaysOutOfTheLogAndThePortIsNotShared) {
  Serve({"--listen", "127.0.0.1:0"});
  const std::string first = token_;
  const Finished second = Program({Built("reprise"), "server", "run", "--listen", address_},
                                  {"REPRISE_HOME=" + (folder_.path() / "second").string()})
                              .Wait();
  EXPECT_THAT(second.err, HasSubstr("cannot listen on " + address_));
  Ok({"server", "stop"});
  const auto foreground = StartCli({"server", "run", "--listen", address_});
  Await("the server", [&] { return home_.ServerListens(); });
  EXPECT_THAT(foreground->Out(), HasSubstr("REPRISE_TOKEN=" + first));
  EXPECT_EQ(Remote({"list"}).status, 0);
  EXPECT_THAT(FileBytes(home_.log()), Not(HasSubstr(first)));

  Ok({"server", "stop"});
  std::ofstream(home_.private_file("token")) << "\n";
  EXPECT_THAT(Cli({"server", "start", "--listen", address_}).err,
              HasSubstr("must hold 20 or more"));
  EXPECT_EQ(Cli({"server", "start", "--listen", "7378"}).status, 2);
}

TEST_F(Access, AnotherUserReachesNeitherTheSocketNorTheStoreNorTheSecrets) {
  namespace fs = std::filesystem;
  if (AsAnotherUser("true").status != 0) GTEST_SKIP() << "only root can act as another user";
  // As where the user made the home beforehand.
  for (const fs::path& folder : {folder_.path(), home_.folder(), home_.socket().parent_path()}) {
    fs::permissions(folder, fs::perms::all);
  }
  fs::permissions(folder_.Write("home/open", "anyone's"), fs::perms::all);
  Serve({"--listen", "127.0.0.1:0"});
  Train();
  const Finished seen =
      AsAnotherUser(R"(find "$0" -type f -readable; stat "$1"; cat "$2" /proc/$3/environ)",
                    {home_.folder(), home_.socket(), home_.private_file("token"),
                     std::to_string(ServerProcess())});
  EXPECT_EQ(seen.out, (home_.folder() / "open").string() + "\n");
  EXPECT_THAT(seen.err, HasSubstr("server.sock': Permission denied"));
}

TEST_F(Access, EveryVerbWorksFromAfarOrSaysWhyNot) {
  const std::string table = folder_.Write("data/table.csv", TableCsv(100));
  Serve({"--listen", "localhost:0", "--data-root", folder_.path() / "data"});
  const std::string weights = folder_.path() / "weights.safetensors";
  const std::vector<std::vector<std::string>> commands = {
      {"init", table, "--target", "y"},
      {"submit", table, "--target", "y", "--dry-run"},
      {"submit", table, "--target", "y", "train.epochs=2", "optimizer.schedule=fixed", "-f"},
      {"resume", "1", "train.epochs=3", "-f"},
      {"fork", "1", "-f"},
      {"predict", "1", table},
      {"evaluate", "1", table},
      {"export", "1", "-o", weights},
      {"watch", "1"},
      {"wait", "1"},
      {"logs", "1"},
      {"stop", "1"},
      {"list"},
      {"keys"},
      {"show", "1"},
      {"compare", "1", "2"},
      {"plot", "1"},
      {"metrics", "1"},
      {"checkpoints", "1"},
      {"tag", "1", "good"},
      {"note", "1", "fine"},
      {"rename", "1", "first"},
      {"pin", "1"},
      {"delete", "2"},
      {"restore", "2"},
      {"queue"},
      {"priority", "1", "5"},
      {"gc"},
      {"check"},
      {"server", "status"}};
  for (const auto& command : commands) {
    const Finished result = Remote(command);
    EXPECT_EQ(result.status, 0) << command[0] << ": " << result;
  }
  EXPECT_EQ(client_.Get("first").step(), client_.Get("1").step());
  EXPECT_TRUE(std::filesystem::exists(weights));
  EXPECT_THAT(Remote({"server", "stop"}).err, HasSubstr("cannot be started or stopped from here"));
  const std::string backup = folder_.path() / "data/backup.db";
  EXPECT_THAT(Remote({"backup", backup}).err, HasSubstr("run `reprise backup` there"));
  EXPECT_FALSE(std::filesystem::exists(backup));
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "unused")) << "it needs no home";
}

}  // namespace
}  // namespace reprise
