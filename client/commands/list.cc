#include <fmt/format.h>
#include <unistd.h>

#include <optional>

#include "client/commands/command.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "client/output/terminal.h"

namespace reprise {
namespace {

class ListCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(
        app, "list", "Find runs; the newest come first",
        "reprise list --sort val/loss --limit 5\n"
        "reprise list --where 'val/accuracy > 0.9 and (optimizer.lr < 1e-2 or tag = baseline)'\n"
        "reprise list --where 'name ~ \"cnn*\" and created > -2d' --columns ...,seed --csv");
    verb->add_option("--where", filter_,
                     "A filter: KEY = != < <= > >= ~ !~ VALUE, KEY in (A, B), and, or, not")
        ->check(CheckUtf8)
        ->type_name("EXPR");
    CLI::Option* const sort =
        verb->add_option("--sort", order_, "Order by this key; `reprise keys` lists them")
            ->check(CheckUtf8)
            ->type_name("KEY");
    verb->add_flag("--desc", descending_, "Put the largest first")->needs(sort);
    verb->add_option("--columns", columns_,
                     "The keys to show, between commas; ... is the usual ones")
        ->delimiter(',')
        ->check(CheckUtf8)
        ->type_name("KEYS");
    listing_.Declare(*verb, "runs");
    verb->add_flag("--deleted", deleted_, "List the deleted runs instead");
    return verb;
  }

  int Run() override {
    v1::ListRunsRequest request;
    request.set_deleted(deleted_);
    request.set_filter(filter_);
    request.set_order_by(order_);
    request.set_descending(descending_);
    request.mutable_columns()->Add(columns_.begin(), columns_.end());
    if (columns_.empty() && !listing_.json) request.add_columns("...");
    listing_.json ? PrintJson(request) : PrintTable(request);
    return 0;
  }

 private:
  void PrintJson(const v1::ListRunsRequest& request) {
    JsonArrayPrinter array;
    client().ListPages(request, listing_.MostRows(), [&](const v1::ListRunsResponse& page) {
      for (const v1::Run& run : page.runs()) array.Add(ToJson(run));
      for (const v1::Row& row : page.rows()) array.Add(ToJson(page.columns(), row));
    });
    array.Finish();
  }

  void PrintTable(const v1::ListRunsRequest& request) {
    const bool fitted = columns_.empty() && isatty(STDOUT_FILENO) != 0;
    const size_t width = fitted ? SizeOf(STDOUT_FILENO).columns : SIZE_MAX;
    const size_t text_width = std::clamp<size_t>(width / 4, 12, 60);
    std::optional<OutputTable> table;
    bool any = false;
    bool more = false;
    const auto add_page = [&](const v1::ListRunsResponse& page) {
      std::vector<std::string> names;
      for (const v1::Key& key : page.columns()) names.push_back(key.name());
      if (!table) table.emplace(names);
      for (const v1::Row& row : page.rows()) {
        std::vector<Cell> cells;
        cells.reserve(names.size());
        for (int i = 0; i < row.cells_size(); ++i)
          cells.push_back(Cell::Of(page.columns(i), row.cells(i), text_width));
        table->AddRow(std::move(cells));
        any = true;
      }
      more = !page.next_page_token().empty();
    };
    client().ListPages(request, listing_.MostRows(), add_page);
    if (table && (any || listing_.csv))
      fmt::print("{}", listing_.csv ? table->ToCsv() : table->ToText(width));
    std::fflush(stdout);
    if (!any && !listing_.csv) fmt::print(stderr, "{}\n", WhyEmpty());
    if (more) listing_.TellOfMore("runs");
  }

  const char* WhyEmpty() const {
    if (!filter_.empty()) return "no run matches";
    return deleted_ ? "no deleted runs" : "no runs yet; `reprise submit SPEC` queues one";
  }

  std::string filter_;
  std::string order_;
  std::vector<std::string> columns_;
  ListingOptions listing_;
  bool descending_ = false;
  bool deleted_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeList() { return std::make_unique<ListCommand>(); }

}  // namespace reprise
