// DuckDB's Parquet column readers, put to work on Skep's files and plans.
//
// Skep reads the footer and chooses the readers itself, because DuckDB's own choices lose the
// nanoseconds of INT96, reject strings that are not UTF-8 and misread some old list layouts.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "format/parquet/column_plan.h"

namespace duckdb {
class Vector;
}  // namespace duckdb

namespace skep::parquet {

// Decodes some columns of one file, on one thread. Throws whatever DuckDB throws.
class Decoder {
 public:
  virtual ~Decoder() = default;

  virtual void StartRowGroup(const thrift::RowGroup& group) = 0;
  // Fills a fresh vector with the next rows of plans[column], as its stored type.
  // The rows that are not chosen may be left with any bytes.
  virtual void Decode(std::size_t column, std::size_t rows, ChosenRows chosen,
                      duckdb::Vector& out) = 0;
  // Passes over rows of the row group. Decode must come next for that column.
  virtual void Skip(std::size_t column, std::size_t rows) = 0;
};

// Safe to share between threads. It must outlive its decoders.
class DecoderFactory {
 public:
  static std::unique_ptr<DecoderFactory> Make(duckdb::ClientContext& context);

  virtual ~DecoderFactory() = default;

  // Both must outlive the decoder. Plans for columns that the file lacks cannot be decoded.
  virtual std::unique_ptr<Decoder> Open(InputFile& file, std::span<const ColumnPlan> plans) = 0;
};

}  // namespace skep::parquet
