#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "common/os/home.h"
#include "server/launch/task_runner.h"
#include "server/queue/dispatcher.h"
#include "server/store/store.h"

namespace reprise {

// The parts of a server that calls use.
struct Backend {
  const Home& home;
  Store& store;
  Dispatcher& dispatcher;
  TaskRunner& tasks;
};

std::unique_ptr<grpc::Service> MakePublicService(Backend backend);
std::unique_ptr<grpc::Service> MakeWorkerService(Backend backend);

}  // namespace reprise
