#include "client/gateway/mlflow/routes.h"

#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <utf8_validity.h>

#include <map>
#include <variant>

#include "client/gateway/mlflow/artifacts.h"
#include "client/gateway/mlflow/calls.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

constexpr const char* kJson = "application/json";
constexpr std::string_view kTracking = "/api/2.0/mlflow/";
constexpr std::string_view kArtifacts = "/api/2.0/mlflow-artifacts/artifacts";

using Handler = std::variant<Json (*)(Client&, const Json&), std::string (*)(Client&, const Json&)>;

std::string BodyOf(const Json& reply) { return reply.is_null() ? "{}" : Dump(reply); }
std::string BodyOf(std::string reply) { return reply; }

// By method and by path, from kTracking on.
const std::map<std::string, Handler>& Handlers() {
  static const std::map<std::string, Handler> kHandlers = {
      {"POST experiments/create", CreateExperiment},
      {"GET experiments/get", GetExperiment},
      {"GET experiments/get-by-name", GetExperimentByName},
      {"GET experiments/search", SearchExperiments},
      {"POST experiments/search", SearchExperiments},
      {"POST experiments/update", UpdateExperiment},
      {"POST experiments/set-experiment-tag", SetExperimentTag},
      {"POST experiments/delete-experiment-tag", DeleteExperimentTag},
      {"POST experiments/delete", DeleteExperiment},
      {"POST experiments/restore", RestoreExperiment},
      {"POST runs/create", CreateRun},
      {"GET runs/get", GetRun},
      {"POST runs/search", SearchRuns},
      {"POST runs/update", UpdateRun},
      {"POST runs/delete", DeleteRun},
      {"POST runs/restore", RestoreRun},
      {"POST runs/log-metric", LogMetric},
      {"POST runs/log-parameter", LogParam},
      {"POST runs/log-batch", LogBatch},
      {"POST runs/set-tag", SetTag},
      {"POST runs/delete-tag", DeleteTag},
      {"POST runs/log-inputs", LogInputs},
      {"POST runs/outputs", LogOutputs},
      {"POST runs/log-model", LogModel},
      {"GET metrics/get-history", GetMetricHistory},
      {"GET artifacts/list", ListArtifacts},
      {"POST logged-models", CreateLoggedModel},
      {"POST logged-models/search", SearchLoggedModels},
      {"GET logged-models/ID", GetLoggedModel},
      {"PATCH logged-models/ID", FinalizeLoggedModel},
      {"DELETE logged-models/ID", DeleteLoggedModel},
      {"POST logged-models/ID/params", LogLoggedModelParams},
      {"PATCH logged-models/ID/tags", SetLoggedModelTags},
      {"DELETE logged-models/ID/tags", DeleteLoggedModelTag}};
  return kHandlers;
}

// Dialling takes longer than a call, so each thread keeps its connection.
Client& ClientOfThread(const ClientOptions& options) {
  thread_local Client client(options);
  return client;
}

// Protobuf cannot carry any other.
std::string_view RequireUtf8(std::string_view text) {
  if (!utf8_range::IsStructurallyValid(text)) throw Invalid("{} is not UTF-8", Quoted(text));
  return text;
}

// The body, with the members of the URL's query.
Json ArgumentsOf(const httplib::Request& request) {
  Json arguments = request.body.empty() ? Json::object() : ParseObject(request.body);
  for (const auto& [name, value] : request.params) {
    if (request.params.count(name) == 1) {
      arguments[name] = RequireUtf8(value);
    } else {
      arguments[name].push_back(RequireUtf8(value));
    }
  }
  return arguments;
}

// Takes a model's id, and its tag's key, out of a path and into the arguments.
std::string RouteOf(const httplib::Request& request, Json& arguments) {
  const std::string_view path = absl::StripPrefix(RequireUtf8(request.path), kTracking);
  const std::vector<std::string> parts = absl::StrSplit(path, absl::MaxSplits('/', 3));
  if (parts.size() < 2 || parts[0] != "logged-models" || parts[1] == "search")
    return fmt::format("{} {}", request.method, path);
  arguments["model_id"] = parts[1];
  if (parts.size() > 3) arguments["tag_key"] = parts[3];
  return fmt::format("{} logged-models/ID{}", request.method,
                     parts.size() > 2 ? "/" + parts[2] : "");
}

Error NotServed(const httplib::Request& request) {
  // On these very words, the client falls back on a plain upload.
  if (request.path.starts_with("/api/2.0/mlflow-artifacts/mpu/"))
    return Invalid("Multipart upload is not supported for the current artifact repository");
  return {Code::kUnimplemented,
          "Reprise does not serve {} {}. It serves MLflow's tracking API, without the model "
          "registry and tracing; see docs/mlflow.md",
          request.method, request.path};
}

std::string Answer(Client& client, const httplib::Request& request) {
  if (!request.path.starts_with(kTracking)) throw NotServed(request);
  Json arguments = ArgumentsOf(request);
  const auto handler = Handlers().find(RouteOf(request, arguments));
  if (handler == Handlers().end()) throw NotServed(request);
  try {
    return std::visit([&](auto call) { return BodyOf(call(client, arguments)); }, handler->second);
  } catch (const Error& error) {
    // To MLflow a deleted run is there, and it is the call that is wrong.
    if (error.code() == Code::kNotFound && arguments.contains("run_id") &&
        FindRun(client, RunOf(arguments)).run().has_delete_time_ms()) {
      throw Invalid("{}", error.what());
    }
    throw;
  }
}

void Route(Client& client, const httplib::Request& request, httplib::Response& response) try {
  std::string_view location = request.path;
  if (!absl::ConsumePrefix(&location, kArtifacts)) {
    response.set_content(Answer(client, request), kJson);
  } else if (request.method == "DELETE") {
    DeleteArtifacts(client, location);
    response.set_content("{}", kJson);
  } else if (request.method != "GET" && request.method != "HEAD") {
    throw NotServed(request);
  } else if (location.empty()) {
    response.set_content(Dump(ListProxiedArtifacts(client, ArgumentsOf(request))), kJson);
  } else {
    DownloadArtifact(client, location, response);
  }
} catch (const Json::exception& error) {
  throw Invalid("the JSON has the wrong shape: {}", error.what());
}

}  // namespace

bool IsMlflowRequest(const httplib::Request& request) {
  return request.path.starts_with("/api/2.0/") || request.path.starts_with("/api/3.0/") ||
         request.path == "/v1/traces";
}

bool IsUpload(const httplib::Request& request) {
  return request.method == "PUT" && request.path.starts_with(kArtifacts);
}

void AddRoutes(httplib::Server& server, const ClientOptions& options) {
  const std::string any = R"(/api/[23]\.0/[\s\S]*|/v1/traces)";
  const auto route = [options](const httplib::Request& request, httplib::Response& response) {
    Route(ClientOfThread(options), request, response);
  };
  server.Get(any, route).Post(any, route).Patch(any, route).Delete(any, route);
  server.Put(any, [options](const httplib::Request& request, httplib::Response& response,
                            const httplib::ContentReader& read) {
    if (!IsUpload(request)) throw NotServed(request);
    if (request.is_multipart_form_data()) throw Invalid("send the file itself, and not a form");
    UploadArtifact(ClientOfThread(options), absl::StripPrefix(request.path, kArtifacts), read);
    response.set_content("{}", kJson);
  });
}

void ReplyWithError(Code code, const std::string& message, httplib::Response& response) {
  using Form = std::pair<int, const char*>;
  static const std::map<Code, Form> kForms = {
      {Code::kInvalidArgument, {400, "INVALID_PARAMETER_VALUE"}},
      {Code::kFailedPrecondition, {400, "INVALID_STATE"}},
      {Code::kAlreadyExists, {400, "RESOURCE_ALREADY_EXISTS"}},
      {Code::kUnauthenticated, {401, "UNAUTHENTICATED"}},
      {Code::kPermissionDenied, {403, "PERMISSION_DENIED"}},
      {Code::kNotFound, {404, "RESOURCE_DOES_NOT_EXIST"}},
      {Code::kUnimplemented, {404, "ENDPOINT_NOT_FOUND"}},
      {Code::kDataLoss, {410, "DATA_LOSS"}},
      {Code::kAborted, {503, "ABORTED"}},
      {Code::kResourceExhausted, {503, "RESOURCE_EXHAUSTED"}},
      {Code::kUnavailable, {503, "TEMPORARILY_UNAVAILABLE"}}};
  const auto [status, name] = kForms.contains(code) ? kForms.at(code) : Form(500, "INTERNAL_ERROR");
  response.status = status;
  response.set_content(Dump({{"error_code", name}, {"message", message}}), kJson);
}

}  // namespace reprise::mlflow
