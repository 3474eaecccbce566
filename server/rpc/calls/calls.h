#pragma once

#include "reprise/v1/service.grpc.pb.h"
#include "server/rpc/edge.h"
#include "server/rpc/services.h"

namespace reprise {

// gRPC wants the public service as one class. Each other header of this folder overrides one group
// of its calls, and public_service.cc joins them.
class Calls : public v1::RepriseService::Service, protected Backend {
 public:
  explicit Calls(Backend backend) : Backend(backend) {}

 protected:
  using ServerContext = grpc::ServerContext;
  using Status = grpc::Status;
  template <class Message>
  using ServerWriter = grpc::ServerWriter<Message>;

  // Serves a call that one function answers: with the store, or inside a read of it.
  template <class Request, class Response>
  Status Answer(ServerContext& context, const Request& request, Response& response,
                Response (*answer)(Store&, const Request&)) {
    return Serve(context, request, [&] { response = answer(store, request); });
  }

  template <class Request, class Response>
  Status Answer(ServerContext& context, const Request& request, Response& response,
                Response (*answer)(Connection&, const Request&)) {
    return Serve(context, request,
                 [&] { store.Read([&](Connection& db) { response = answer(db, request); }); });
  }
};

}  // namespace reprise
