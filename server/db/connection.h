#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/base/error.h"

struct sqlite3;
namespace SQLite {  // NOLINT(readability-identifier-naming)
class Database;
class Statement;
}  // namespace SQLite

namespace reprise {

// Marks a parameter as a BLOB. It is not copied, so it serves only in Execute.
struct Bytes {
  std::string_view view;
};

// What a column of any type holds: nothing, a number or text.
using Value = std::variant<std::monostate, double, std::string>;

// A statement's results. A column's bytes are good until the next row.
class Rows {
 public:
  explicit Rows(SQLite::Statement& statement) : statement_(statement) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  bool Next();

  int64_t Integer(int column) const;
  std::optional<double> Real(int column) const;
  Value Any(int column) const;
  std::string_view View(int column) const;
  std::string Text(int column) const { return std::string(View(column)); }

  template <class Message>
  Message Record(int column) const {
    Message message;
    if (!message.ParseFromString(View(column))) {
      throw Error(Code::kDataLoss, "the store holds a damaged {}", message.GetTypeName());
    }
    return message;
  }

 private:
  SQLite::Statement& statement_;
};

// One thread's connection. Each distinct statement is prepared once, so a statement must not be
// started again while its Rows are alive.
class Connection {
 public:
  explicit Connection(const std::filesystem::path& file);
  ~Connection();

  template <class... Args>
  Rows Query(std::string_view sql, const Args&... args) {
    return Rows(Prepare(sql, std::initializer_list<Parameter>{Parameter(ToParameter(args))...}));
  }

  template <class... Args>
  void Execute(std::string_view sql, const Args&... args) {
    Query(sql, args...).Next();
  }

  // The first column of the first row, where there is a row.
  template <class... Args>
  std::optional<int64_t> Integer(std::string_view sql, const Args&... args) {
    Rows rows = Query(sql, args...);
    return rows.Next() ? std::optional(rows.Integer(0)) : std::nullopt;
  }

  // These two give the first column of every row.
  template <class... Args>
  std::vector<int64_t> Integers(std::string_view sql, const Args&... args) {
    std::vector<int64_t> values;
    for (Rows rows = Query(sql, args...); rows.Next();) values.push_back(rows.Integer(0));
    return values;
  }

  template <class... Args>
  std::vector<std::string> Texts(std::string_view sql, const Args&... args) {
    std::vector<std::string> values;
    for (Rows rows = Query(sql, args...); rows.Next();) values.push_back(rows.Text(0));
    return values;
  }

  // Runs an INSERT and returns the new row's id.
  template <class... Args>
  int64_t Insert(std::string_view sql, const Args&... args) {
    Execute(sql, args...);
    return LastInsertedId();
  }

  // Runs several statements to their end, without keeping them prepared.
  void Script(const std::string& sql);

  // Notes that this transaction changes a run, whose watchers wake once it commits.
  void Touch(int64_t run_id) { touched_.push_back(run_id); }
  std::vector<int64_t> TakeTouched() { return std::exchange(touched_, {}); }
  // Notes that a run has come to rest or is deleted, for the database's follow-ups.
  void NoteRest(int64_t run_id) { rested_.push_back(run_id); }
  std::vector<int64_t> TakeRested() { return std::exchange(rested_, {}); }

  sqlite3* handle() const;

 private:
  using Parameter = std::variant<std::monostate, int64_t, double, std::string_view, Bytes>;

  template <class T>
  static Parameter ToParameter(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      return static_cast<int64_t>(value);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? ToParameter(*value) : Parameter();
    } else if constexpr (std::is_same_v<T, Value>) {
      return std::visit([](const auto& held) { return Parameter(held); }, value);
    } else {
      return value;
    }
  }

  SQLite::Statement& Prepare(std::string_view sql, std::span<const Parameter> parameters);
  int64_t LastInsertedId() const;

  std::unique_ptr<SQLite::Database> database_;
  std::map<std::string, std::unique_ptr<SQLite::Statement>, std::less<>> statements_;
  std::vector<int64_t> touched_;
  std::vector<int64_t> rested_;
};

}  // namespace reprise
