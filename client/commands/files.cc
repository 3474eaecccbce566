#include <fmt/format.h>

#include <fstream>

#include "client/commands/command.h"
#include "client/output/file.h"
#include "client/output/format.h"
#include "client/output/json.h"
#include "client/output/table.h"
#include "common/os/descriptor.h"
#include "common/text/counted.h"
#include "common/text/file_path.h"

namespace reprise {
namespace {

class FilesCommand : public Command {
 public:
  CLI::App* Declare(CLI::App& app) override {
    CLI::App* verb = AddVerb(app, "files", "List the files that are kept with a run, or fetch them",
                             "reprise files 7\n"
                             "reprise files 7 plots -o here\n"
                             "reprise files 7 config.json -o - | jq .\n"
                             "reprise files 7 plots/roc.png --add roc.png");
    AddRun(*verb, run_);
    CLI::Option* const path =
        verb->add_option("PATH", path_, "A file or a folder of the run (default: all)")
            ->type_name("");
    AddJsonOrCsv(*verb, json_, csv_);
    CLI::Option* const output =
        verb->add_option("-o,--output", output_,
                         "Fetch the file, or the folder's files, to here; - is standard output")
            ->type_name("PLACE")
            ->excludes("--json", "--csv");
    verb->add_option("--add", added_, "Store this file as PATH")
        ->type_name("FILE")
        ->needs(path)
        ->excludes(output, "--json", "--csv");
    return verb;
  }

  int Run() override {
    if (path_.ends_with('/')) path_.pop_back();
    run_ = std::to_string(client().Get(run_).id());
    if (!added_.empty()) {
      std::ifstream content(added_, std::ios::binary);
      if (!content) throw SystemError("read " + added_);
      client().WriteFile(run_, path_, content);
      return 0;
    }
    const std::vector<v1::FileInfo> files = client().ListFiles(run_, path_);
    if (files.empty() && !path_.empty()) {
      throw Error(Code::kNotFound,
                  "run {0} has nothing at {1}; `reprise files {0}` lists its files", run_,
                  Quoted(path_));
    }
    if (files.empty() && !json_ && !csv_) {
      fmt::print(stderr, "the run has no files\n");
    } else {
      output_.empty() ? Print(files) : Fetch(files);
    }
    return 0;
  }

 private:
  void Print(const std::vector<v1::FileInfo>& files) const {
    if (json_) return PrintJsonArray(files);
    OutputTable table({"path", "size", "stored"});
    for (const v1::FileInfo& file : files) {
      table.AddRow({Cell::Text(file.path(), SIZE_MAX), Cell::Size(file.size()),
                    Cell::Time(file.create_time_ms())});
    }
    fmt::print("{}", csv_ ? table.ToCsv() : table.ToText());
  }

  void Fetch(const std::vector<v1::FileInfo>& files) {
    namespace fs = std::filesystem;
    const bool single = files[0].path() == path_;
    if (output_ == "-") {
      if (!single) throw Invalid("standard output takes one file; give its PATH");
      return client().ReadFile(run_, path_,
                               [](const std::string& part) { fmt::print("{}", part); });
    }
    const bool into_folder = output_.ends_with('/') || fs::is_directory(output_);
    int64_t bytes = 0;
    for (const v1::FileInfo& file : files) {
      fs::path target = output_;
      if (!single) {
        const std::string below = file.path().substr(path_.empty() ? 0 : path_.size() + 1);
        // Whatever the server says, nothing is written outside the folder.
        RequireFilePath(below);
        target /= below;
      } else if (into_folder) {
        target /= fs::path(path_).filename();
      }
      fs::create_directories(fs::absolute(target).parent_path());
      ReplaceFile(target, [&](std::ostream& out) {
        client().ReadFile(run_, file.path(), [&](const std::string& part) { out << part; });
      });
      bytes += file.size();
    }
    fmt::print(stderr, "wrote {} ({}) to {}\n", Counted(std::ssize(files), "file"),
               FormatBytes(bytes), Printable(output_));
  }

  std::string run_;
  std::string path_;
  std::string output_;
  std::string added_;
  bool json_ = false;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeFiles() { return std::make_unique<FilesCommand>(); }

}  // namespace reprise
