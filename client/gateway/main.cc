// What the verbs that need HTTP become, so that the command line need not link it:
//   reprise-gateway serve kept|new [PORT]
//   reprise-gateway import URL

#include <csignal>
#include <string>
#include <vector>

#include "client/gateway/access.h"
#include "client/gateway/mlflow/import.h"
#include "client/gateway/serve.h"
#include "client/output/failure.h"

namespace reprise {
namespace {

bool GatewayMain(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) throw Invalid("`reprise ui` and `reprise import` start this program");
  std::signal(SIGPIPE, SIG_IGN);
  if (arguments[0] == "import") {
    mlflow::Source source(arguments[1], AccessFile(Home()).Load().token);
    Client client;
    return mlflow::Import(source, client);
  }
  ServeOptions options{.new_token = arguments[1] == "new"};
  if (arguments.size() > 2) options.port = std::stoi(arguments[2]);
  ServeGateway(options);
  return true;
}

}  // namespace
}  // namespace reprise

int main(int argc, char** argv) try {
  return reprise::GatewayMain({argv + 1, argv + argc}) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& failure) {
  return reprise::ReportFailure(failure);
}
