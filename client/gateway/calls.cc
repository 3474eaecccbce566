#include "client/gateway/calls.h"

#include <absl/strings/strip.h>

#include <functional>
#include <map>

#include "client/api/drawn_curve.h"
#include "client/api/fork_spec.h"
#include "client/api/session.h"
#include "client/gateway/json.h"
#include "core/spec/print.h"
#include "reprise/dashboard/v1/dashboard.pb.h"

namespace reprise {
namespace {

using Stub = Client::Session::Stub;
using Call = std::function<void(Client&, const httplib::Request&, httplib::Response&)>;

template <class Request, class Answer>
Call OverJson(Answer answer) {
  return [answer](Client& client, const httplib::Request& http, httplib::Response& reply) {
    Request request;
    ReadJson(http, request);
    WriteJson(answer(client, request), reply);
  };
}

// One of the server's calls, passed on as it is.
template <class Request, class Response>
Call Relay(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*)) {
  return OverJson<Request>([method](Client& client, const Request& request) {
    return client.session().Call(method, request);
  });
}

// One that the gateway answers itself.
template <class Request, class Response>
Call Own(Response (*answer)(Client&, const Request&)) {
  return OverJson<Request>(answer);
}

template <class Request>
std::vector<std::string> OverridesOf(const Request& request) {
  return {request.overrides().begin(), request.overrides().end()};
}

dashboard::v1::PrintSpecResponse PrintSpec(Client& /*client*/,
                                           const dashboard::v1::PrintSpecRequest& request) {
  dashboard::v1::PrintSpecResponse response;
  response.set_yaml(SpecToYaml(request.spec()));
  return response;
}

dashboard::v1::ForkResponse Fork(Client& client, const dashboard::v1::ForkRequest& request) {
  v1::ForkRunRequest fork = request.fork();
  *fork.mutable_spec() = ForkSpec(client.Get(fork.run()), OverridesOf(request));
  dashboard::v1::ForkResponse response;
  response.set_id(client.Fork(std::move(fork)).id());
  return response;
}

dashboard::v1::ResumeResponse Resume(Client& client, const dashboard::v1::ResumeRequest& request) {
  v1::ResumeRunRequest resume = request.resume();
  if (!request.overrides().empty()) {
    *resume.mutable_spec() = client.Get(resume.run()).spec();
    ApplyOverrides(*resume.mutable_spec(), OverridesOf(request));
  }
  client.Resume(resume);
  return {};
}

// ReadCurve, as charts show it. A header tells the page where the steps are only numbers.
void AnswerWithCurve(Client& client, const httplib::Request& http, httplib::Response& reply) {
  v1::ReadCurveRequest request;
  ReadJson(http, request);
  const DrawnCurve curve = ReadDrawnCurve(client, request);
  if (curve.numbered) reply.set_header("Reprise-Numbered", "true");
  WriteJson(curve.buckets, reply);
}

// No other call can be reached over HTTP.
std::map<std::string, Call> ExposedCalls() {
  const std::string api = "reprise.v1.RepriseService/";
  const std::string own = "reprise.dashboard.v1.DashboardService/";
  return {{api + "GetServer", Relay(&Stub::GetServer)},
          {api + "ListRuns", Relay(&Stub::ListRuns)},
          {api + "ListKeys", Relay(&Stub::ListKeys)},
          {api + "CompareRuns", Relay(&Stub::CompareRuns)},
          {api + "GetRun", Relay(&Stub::GetRun)},
          {api + "ReadCurve", AnswerWithCurve},
          {api + "ListEvents", Relay(&Stub::ListEvents)},
          {api + "ListSnapshots", Relay(&Stub::ListSnapshots)},
          {api + "ListFiles", Relay(&Stub::ListFiles)},
          {api + "ListExperiments", Relay(&Stub::ListExperiments)},
          {api + "PinSnapshot", Relay(&Stub::PinSnapshot)},
          {api + "UpdateRun", Relay(&Stub::UpdateRun)},
          {api + "StopRun", Relay(&Stub::StopRun)},
          {api + "DeleteRun", Relay(&Stub::DeleteRun)},
          {api + "RestoreRun", Relay(&Stub::RestoreRun)},
          {api + "ListSweeps", Relay(&Stub::ListSweeps)},
          {api + "GetSweep", Relay(&Stub::GetSweep)},
          {api + "StopSweep", Relay(&Stub::StopSweep)},
          {api + "ResumeSweep", Relay(&Stub::ResumeSweep)},
          {own + "PrintSpec", Own(PrintSpec)},
          {own + "Fork", Own(Fork)},
          {own + "Resume", Own(Resume)}};
}

}  // namespace

void AddCalls(httplib::Server& server, const ClientOptions& options) {
  const auto route = [options, calls = ExposedCalls()](const httplib::Request& request,
                                                       httplib::Response& response) {
    const auto call = calls.find(std::string(absl::StripPrefix(request.path, "/api/")));
    if (call == calls.end()) throw Error(Code::kNotFound, "the dashboard offers no such call");
    // A client serves one thread, and a new one finds a server that has been restarted.
    Client client(options);
    call->second(client, request, response);
  };
  server.Post("/api/:service/:method", route);
}

}  // namespace reprise
