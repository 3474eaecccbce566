#include "client/gateway/failure.h"

#include <absl/status/status.h>
#include <absl/strings/ascii.h>

#include "client/gateway/json.h"
#include "client/gateway/mlflow/routes.h"
#include "common/text/printable.h"
#include "reprise/dashboard/v1/dashboard.pb.h"

namespace reprise {
namespace {

int HttpStatus(Code code) {
  switch (code) {
    case Code::kInvalidArgument:
    case Code::kFailedPrecondition:
      return httplib::BadRequest_400;
    case Code::kUnauthenticated:
      return httplib::Unauthorized_401;
    case Code::kPermissionDenied:
      return httplib::Forbidden_403;
    case Code::kNotFound:
      return httplib::NotFound_404;
    case Code::kAlreadyExists:
    case Code::kAborted:
      return httplib::Conflict_409;
    case Code::kUnimplemented:
      return httplib::NotImplemented_501;
    case Code::kUnavailable:
      return httplib::ServiceUnavailable_503;
    default:
      return httplib::InternalServerError_500;
  }
}

}  // namespace

void ReplyWithFailure(const httplib::Request& request, httplib::Response& response,
                      const std::exception_ptr& thrown) try {
  std::rethrow_exception(thrown);
} catch (const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  const Code code = error != nullptr ? error->code() : Code::kInternal;
  const std::string message = PrintableLines(exception.what());
  if (mlflow::IsMlflowRequest(request)) return mlflow::ReplyWithError(code, message, response);
  dashboard::v1::Failure failure;
  failure.set_code(
      absl::AsciiStrToLower(absl::StatusCodeToString(static_cast<absl::StatusCode>(code))));
  failure.set_message(message);
  response.status = HttpStatus(code);
  WriteJson(failure, response);
}

}  // namespace reprise
