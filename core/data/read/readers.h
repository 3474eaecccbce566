#pragma once

// One function per source of examples. Each throws kInvalidArgument, naming the file and the line.

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "core/data/table.h"

namespace reprise {

struct Request {
  std::string column;
  CellType type;
  // Whether an array of bytes is wanted as pixels, whatever the type.
  bool image = false;
};

// What a reader is asked for, and where its results go.
struct Reading {
  const v1::DataSpec& data;
  const std::string& file;
  std::span<const Request> requests;
  // Takes some rows as a Column for each request, and an estimate of the rows still to come.
  std::function<void(std::vector<Column> chunk, int64_t rows_to_come)> sink;
  const Notes& notes;
  // A reader may stop once it has passed this many rows.
  int64_t most_rows = INT64_MAX;
  // If set, it takes the names of the source's columns, and no rows are read.
  std::function<void(std::span<const std::string> names)> take_names;
};

void ReadCsv(const Reading& reading);
void ReadJsonLines(const Reading& reading);
void ReadParquet(const Reading& reading);
void ReadNpy(const Reading& reading);
void ReadSafetensors(const Reading& reading);
// Yields the images' names, as a table that names them would.
void ReadImageFolder(const Reading& reading);
void ReadLines(const Reading& reading);
void ReadIdx(const Reading& reading);
void ReadTrees(const Reading& reading);
void GenerateExamples(Split split, const Reading& reading);

// Running text, as a row for each character.
Column ReadCharacters(const v1::DataSpec& data, const std::string& file);
// Cuts a stretch of it into the columns `text` and `next`.
void CutWindows(const Column& text, int64_t begin, int64_t length, const Reading& reading);

// For sources that make all their columns at once: hands over those asked for, in the type asked.
void Deliver(std::map<std::string, Column> columns, const Reading& reading);

// How many threads may share the reading of one source.
inline size_t ReadingThreads() { return std::clamp(std::thread::hardware_concurrency(), 1U, 8U); }

}  // namespace reprise
