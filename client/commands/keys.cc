#include <fmt/format.h>

#include "client/commands/command.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/table.h"

namespace reprise {
namespace {

class KeysCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb =
        AddVerb(app, "keys", "List the keys by which runs can be filtered, sorted and shown",
                "reprise keys | grep optimizer");
    AddJsonOrCsv(*verb, json_, csv_);
    return verb;
  }

  int Run() override {
    const std::vector<v1::Key> keys = client().ListKeys();
    if (json_) {
      PrintJsonArray(keys);
      return 0;
    }
    OutputTable table({"kind", "name"});
    for (const v1::Key& key : keys)
      table.AddRow({Cell::Text(KindName(key)), Cell::Text(key.name(), SIZE_MAX)});
    fmt::print("{}", csv_ ? table.ToCsv() : table.ToText());
    return 0;
  }

 private:
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeKeys() { return std::make_unique<KeysCommand>(); }

}  // namespace reprise
