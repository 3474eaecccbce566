#include "server/db/connection.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <absl/functional/overload.h>
#include <sqlite3.h>

#include <cmath>
#include <limits>

#include "server/db/disk.h"

namespace reprise {
namespace {

template <class Action>
auto Translated(const Action& action) {
  try {
    return action();
  } catch (const SQLite::Exception& error) {
    switch (error.getErrorCode() & 0xff) {
      case SQLITE_FULL:
        throw DiskFull();
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB:
        throw Error(Code::kDataLoss, "the store cannot be read: {}", error.what());
      default:
        throw Error(Code::kInternal, "SQLite: {}", error.what());
    }
  }
}

}  // namespace

Rows::~Rows() { statement_.tryReset(); }

bool Rows::Next() {
  return Translated([&] { return statement_.executeStep(); });
}

int64_t Rows::Integer(int column) const { return statement_.getColumn(column).getInt64(); }

std::optional<double> Rows::Real(int column) const {
  const Value value = Any(column);
  const double* number = std::get_if<double>(&value);
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

Value Rows::Any(int column) const {
  const SQLite::Column value = statement_.getColumn(column);
  switch (value.getType()) {
    case SQLITE_NULL:
      return {};
    case SQLITE_TEXT:
      return value.getString();
    case SQLITE_BLOB:
      return std::numeric_limits<double>::quiet_NaN();
    default:
      return value.getDouble();
  }
}

std::string_view Rows::View(int column) const {
  const SQLite::Column value = statement_.getColumn(column);
  const auto* bytes = static_cast<const char*>(value.getBlob());
  return {bytes, static_cast<size_t>(value.getBytes())};
}

Connection::Connection(const std::filesystem::path& file) {
  constexpr int kFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  // Only a checkpoint, or a tool outside the server, ever makes a connection wait.
  constexpr int kBusyMs = 10'000;
  database_ =
      Translated([&] { return std::make_unique<SQLite::Database>(file.c_str(), kFlags, kBusyMs); });
}

Connection::~Connection() = default;

void Connection::Script(const std::string& sql) {
  Translated([&] { database_->exec(sql); });
}

sqlite3* Connection::handle() const { return database_->getHandle(); }

int64_t Connection::LastInsertedId() const { return database_->getLastInsertRowid(); }

SQLite::Statement& Connection::Prepare(std::string_view sql,
                                       std::span<const Parameter> parameters) {
  auto found = statements_.find(sql);
  if (found == statements_.end()) {
    auto prepared = Translated(
        [&] { return std::make_unique<SQLite::Statement>(*database_, std::string(sql)); });
    found = statements_.emplace(sql, std::move(prepared)).first;
  }
  SQLite::Statement& statement = *found->second;
  int index = 0;
  const absl::Overload bind{
      [&](std::monostate) { statement.bind(++index); },
      [&](std::string_view text) { statement.bind(++index, std::string(text)); },
      [&](Bytes bytes) {
        statement.bindNoCopy(++index, bytes.view.data(), static_cast<int>(bytes.view.size()));
      },
      // SQLite would turn NaN into NULL.
      [&](double number) {
        std::isnan(number) ? statement.bindNoCopy(++index, static_cast<const void*>("NaN"), 3)
                           : statement.bind(++index, number);
      },
      [&](int64_t number) { statement.bind(++index, number); }};
  for (const Parameter& parameter : parameters) std::visit(bind, parameter);
  return statement;
}

}  // namespace reprise
