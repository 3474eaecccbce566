#pragma once

#include <cstdint>
#include <optional>

#include "client/api/client.h"
#include "common/os/home.h"
#include "common/os/token.h"
#include "reprise/v1/service.grpc.pb.h"

namespace reprise {

// How a call takes a lost connection.
enum class Patience : std::uint8_t { kNone, kBrief, kEndless };

constexpr int kRowsAPage = 1000;

// Fills in an empty request id, so that a retry creates nothing twice.
template <class Request>
void MakeRepeatable(Request& request) {
  if (request.request_id().empty()) request.set_request_id(NewToken());
}

// A client's connection, which it makes, and makes again, as calls need it.
class Client::Session {
 public:
  using Stub = v1::RepriseService::Stub;

  explicit Session(ClientOptions options);

  template <class Request, class Response>
  Response Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request, Patience patience = Patience::kBrief) {
    Response response;
    Repeat(patience, [&](Stub& stub, grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &response);
    });
    return response;
  }

  // Reads a list to its end.
  template <class Request, class Response, class Take>
  void ForEachPage(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                   Request request, const Take& take) {
    if (request.page_size() == 0) request.set_page_size(kRowsAPage);
    do {
      const Response page = Call(method, request);
      take(page);
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
  }

  // With endless patience, `take` must move the request on; otherwise a stream that has begun is
  // not repeated.
  template <class Request, class Response, class Take>
  void Stream(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(grpc::ClientContext*,
                                                                            const Request&),
              const Request& request, Patience patience, const Take& take) {
    Repeat(patience, [&](Stub& stub, grpc::ClientContext& context) {
      const auto reader = (stub.*method)(&context, request);
      for (Response response; reader->Read(&response);) {
        if (patience == Patience::kBrief) patience = Patience::kNone;
        take(response);
      }
      return reader->Finish();
    });
  }

 private:
  using Attempt = absl::FunctionRef<grpc::Status(Stub&, grpc::ClientContext&)>;

  // The attempt may lower the patience.
  void Repeat(const Patience& patience, Attempt attempt);
  grpc::Status Try(Patience patience, Attempt attempt);
  std::string ServerName() const;

  ClientOptions options_;
  std::optional<Home> home_;
  std::unique_ptr<Stub> stub_;
  bool reached_ = false;
};

}  // namespace reprise
