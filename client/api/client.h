#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <functional>
#include <istream>
#include <memory>
#include <string>

#include "reprise/v1/service.pb.h"

namespace reprise {

struct ClientOptions {
  // From REPRISE_SERVER, REPRISE_TOKEN and REPRISE_HOME.
  static ClientOptions FromEnvironment();

  // A gRPC address. Where it is empty, the server is the local one of `home`.
  std::string address;
  // For a server on TCP, as it printed it.
  std::string token;
  std::filesystem::path home;
  // Whether the first call starts a local server if there is none. A later call never does.
  bool starts_server = true;
  // Told once for each outage that lasts.
  std::function<void()> on_waiting;
};

// The calls of proto/reprise/v1/service.proto. Each throws Error, with the call's status code. A
// call that finds the server gone tries again for some seconds; Watch and Wait do so for ever.
// Not thread-safe.
class Client {
 public:
  template <class Message>
  using Sink = absl::FunctionRef<void(const Message&)>;

  explicit Client(ClientOptions options = ClientOptions::FromEnvironment());
  ~Client();

  // These two fill in an empty request id, so that a retry makes no second run.
  v1::Run Submit(v1::SubmitRunRequest request);
  v1::Run Fork(v1::ForkRunRequest request);

  v1::Run Get(const std::string& run);
  v1::Run Wait(const std::string& run);
  v1::Run Stop(const std::string& run, bool now = false);
  v1::ResumeRunResponse Resume(const v1::ResumeRunRequest& request);
  v1::Run Delete(const std::string& run);
  v1::Run Restore(const std::string& run);
  v1::CollectGarbageResponse CollectGarbage();
  std::string GenerateText(const v1::GenerateTextRequest& request);
  std::string InferSpec(const v1::InferSpecRequest& request);
  v1::DryRunReport DryRun(const v1::JobSpec& spec);
  void Predict(const v1::ModelAndFiles& subject, Sink<v1::Predictions> take);
  v1::Evaluation Evaluate(const v1::ModelAndFiles& subject);
  v1::GetServerResponse GetServer();

  v1::Run Update(const v1::UpdateRunRequest& request);
  v1::SnapshotInfo Pin(const v1::PinSnapshotRequest& request);
  v1::BackUpStoreResponse BackUp(const std::filesystem::path& file);
  v1::CheckStoreResponse Check();
  v1::CompareRunsResponse Compare(const v1::CompareRunsRequest& request);
  v1::ReadCurveResponse ReadCurve(const v1::ReadCurveRequest& request);

  // For runs trained elsewhere. Open and Import fill in empty request ids. Log tries again only
  // where the request has a sequence number or is unordered, or points could be stored twice.
  v1::Run Open(v1::OpenRunRequest request);
  void Log(const v1::LogRunRequest& request);
  v1::Run End(const std::string& run, const v1::Outcome& outcome = {}, bool amend = false);
  v1::Run Reopen(const std::string& run);
  v1::ImportRunsResponse Import(v1::ImportRunsRequest request);

  // One page.
  v1::SearchRunsResponse Search(const v1::SearchRunsRequest& request);

  // Writes a run's file in bounded memory. The file appears at Finish, and not at all without it.
  class Upload {
   public:
    Upload(Client& client, const std::string& run, const std::string& path);
    void Write(std::string_view bytes);
    void Finish();

   private:
    void SendPart();

    Client& client_;
    v1::WriteFileRequest part_;
  };
  void WriteFile(const std::string& run, const std::string& path, std::istream& content);
  // Passes the parts in order. Throws kAborted if the file is replaced meanwhile.
  void ReadFile(const std::string& run, const std::string& path, Sink<std::string> take);
  v1::ReadFileResponse ReadFilePart(const v1::ReadFileRequest& request);
  std::vector<v1::FileInfo> ListFiles(const std::string& run, const std::string& path = "",
                                      bool recursive = true);
  void DeleteFiles(const std::string& run, const std::string& path);

  // All pages.
  std::vector<v1::Experiment> ListExperiments(v1::ListExperimentsRequest request = {});
  v1::Experiment CreateExperiment(const v1::CreateExperimentRequest& request);
  v1::Experiment UpdateExperiment(const v1::UpdateExperimentRequest& request);

  // Passes each response once, across reconnects, and returns the run once it is at rest.
  v1::Run Watch(v1::WatchRunRequest request, Sink<v1::WatchRunResponse> take);

  // These read page after page. The first two stop at `limit` runs, unless that is 0.
  void ListPages(v1::ListRunsRequest request, int64_t limit, Sink<v1::ListRunsResponse> take);
  void ListRuns(v1::ListRunsRequest request, int64_t limit, Sink<v1::Run> take);
  std::vector<v1::Key> ListKeys();
  void ListEvents(v1::ListEventsRequest request, Sink<v1::Event> take);
  std::vector<v1::SnapshotInfo> ListSnapshots(const std::string& run);

  // Stops at `limit` queued runs, unless that is 0.
  v1::ListQueueResponse ListQueue(int64_t limit);

  // Fills in an empty request id.
  v1::Sweep CreateSweep(v1::CreateSweepRequest request);
  v1::PreviewSweepResponse PreviewSweep(const v1::SweepPlan& plan);
  // With the leaderboard's first `limit` trials, or all where that is 0.
  v1::GetSweepResponse GetSweep(int64_t sweep, int64_t limit = 0);
  // Passes the same at each change, across reconnects, and returns the last, once it is at rest.
  v1::GetSweepResponse WatchSweep(int64_t sweep, int limit, Sink<v1::GetSweepResponse> take);
  v1::ListSweepsResponse ListSweeps(int64_t limit = 0);
  v1::Sweep StopSweep(int64_t sweep, bool now = false);
  v1::Sweep ResumeSweep(int64_t sweep);
  v1::Sweep UpdateSweep(const v1::UpdateSweepRequest& request);

  void ReadMetrics(const v1::ReadMetricsRequest& request, Sink<v1::Series> take);

  struct Download {
    v1::SnapshotInfo snapshot;
    std::string bytes;
  };
  Download DownloadSnapshot(const std::string& run, const std::string& checkpoint);

  // Any call, with its own messages; see session.h.
  class Session;
  Session& session() { return *session_; }

 private:
  std::unique_ptr<Session> session_;
};

}  // namespace reprise
