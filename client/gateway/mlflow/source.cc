#include "client/gateway/mlflow/source.h"

#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <chrono>
#include <thread>

#include "common/os/process.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

bool MayPass(const httplib::Result& result) {
  if (!result)
    return result.error() == httplib::Error::Read || result.error() == httplib::Error::Write;
  return result->status == httplib::TooManyRequests_429 ||
         result->status >= httplib::InternalServerError_500;
}

std::string Complaint(const httplib::Result& result) {
  if (!result) return httplib::to_string(result.error());
  const std::string status = fmt::format("it answers with {}", result->status);
  if (result->status == httplib::Unauthorized_401 || result->status == httplib::Forbidden_403) {
    return status +
           "; set MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD";
  }
  // Following it could take the credentials elsewhere.
  if (result->has_header("Location"))
    return status + ", and points to " + Quoted(result->get_header_value("Location"));
  return status + ": " + Quoted(result->body);
}

}  // namespace

Source::Source(const std::string& url, const std::string& own_token) {
  if (!url.starts_with("http://") && !url.starts_with("https://"))
    throw Invalid("give a running MLflow server's URL, such as http://localhost:5000");
  origin_ = url.substr(0, url.find('/', url.find("//") + 2));
  if (absl::StrContains(origin_, '@')) {
    throw Invalid(
        "put the credentials in MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, where other "
        "users cannot read them");
  }
  prefix_ = fmt::format("{}/api/2.0/mlflow/", absl::StripSuffix(url.substr(origin_.size()), "/"));
  const std::string certificate = Variable("MLFLOW_TRACKING_CLIENT_CERT_PATH").value_or("");
  http_ = std::make_unique<httplib::Client>(origin_, certificate, certificate);
  if (!http_->is_valid())
    throw Invalid("cannot use the URL {}, or the client certificate", Quoted(url));
  http_->set_keep_alive(true);
  http_->set_tcp_nodelay(true);
  http_->set_path_encode(false);
  http_->set_connection_timeout(std::chrono::seconds(20));
  // An old server sends a whole history as one page.
  http_->set_payload_max_length(size_t{1} << 30);

  const auto user = Variable("MLFLOW_TRACKING_USERNAME");
  const auto password = Variable("MLFLOW_TRACKING_PASSWORD");
  if (user && password) {
    http_->set_basic_auth(*user, *password);
  } else if (const auto token = Variable("MLFLOW_TRACKING_TOKEN"); token && token != own_token) {
    http_->set_bearer_token_auth(*token);
  }
  if (const auto file = Variable("MLFLOW_TRACKING_SERVER_CERT_PATH"))
    http_->set_ca_cert_path(*file);
  const std::string insecure = Variable("MLFLOW_TRACKING_INSECURE_TLS").value_or("");
  if (absl::EqualsIgnoreCase(insecure, "true") || insecure == "1")
    http_->enable_server_certificate_verification(false);
}

void Source::ReadPages(const std::string& call, Json request,
                       absl::FunctionRef<void(const Json&)> take) {
  do {
    const Json page = Read(call, request);
    request["page_token"] = Text(page, "next_page_token");
    take(page);
  } while (!Text(request, "page_token").empty());
}

Json Source::Read(const std::string& call, const Json& request) {
  constexpr int kTries = 5;
  const auto send = [&] {
    if (call.ends_with("search"))
      return http_->Post(prefix_ + call, Dump(request), "application/json");
    httplib::Params query;
    for (const auto& [name, value] : request.items())
      query.emplace(name, Text(request, name.c_str()));
    return http_->Get(httplib::append_query_params(prefix_ + call, query));
  };
  httplib::Result result = send();
  for (int tries = 1; tries < kTries && MayPass(result); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(250 << tries));
    result = send();
  }
  if (!result || result->status != httplib::OK_200) {
    const bool refused = result && (result->status == httplib::BadRequest_400 ||
                                    result->status == httplib::NotFound_404);
    throw Error(refused ? Code::kInvalidArgument : Code::kUnavailable, "cannot read {} from {}: {}",
                call, origin_, Complaint(result));
  }
  return ParseObject(result->body);
}

}  // namespace reprise::mlflow
