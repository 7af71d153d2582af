// Reading RCFiles into DuckDB's vectors. Only the projected columns are fetched and decompressed.

#include <algorithm>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "format/batch_rows.h"
#include "format/footer_cache.h"
#include "format/hadoop/lazy_binary_decoder.h"
#include "format/hadoop/rc_files.h"
#include "format/hadoop/row_groups.h"
#include "format/losses.h"
#include "format/map_keys.h"
#include "format/shared_blocks.h"
#include "format/text/scan_findings.h"
#include "layout/storage_formats.h"

namespace skep::hadoop {
namespace {

// Walks the row groups, and leaves the meaning of cells to a subclass.
class RcReader : public FileReader {
 public:
  bool Next(duckdb::DataChunk& chunk) final {
    return BlameFile(file_->path(), Container::kRcFile, [&] {
      while (rows_left_ == 0) {
        if (!NextGroup()) {
          return false;
        }
      }
      const std::size_t rows = std::min(rows_left_, batch_rows_);
      StartBatch(rows);
      for (std::size_t place = 0; place < cells_.size(); ++place) {
        cells_[place] ? ReadCells(place, *cells_[place], rows, chunk.data[place])
                      : SetAllNull(chunk.data[place], rows);
      }
      FinishBatch();
      rows_left_ -= rows;
      chunk.SetCardinality(rows);
      return true;
    });
  }

 protected:
  RcReader(const ReadOptions& options, std::unique_ptr<InputFile> file, ByteRange range)
      : options_(options), file_(std::move(file)), groups_(*file_, range) {}

  virtual void StartBatch(std::size_t /*rows*/) {}
  // `place` is in the projection.
  virtual void ReadCells(std::size_t place, Cells& cells, std::size_t rows,
                         duckdb::Vector& out) = 0;
  virtual void FinishBatch() {}
  virtual void FinishRange() {}
  virtual bool IsNull(std::string_view cell) const = 0;

  const Type& TypeAt(std::size_t place) const {
    return options_.schema.columns[options_.projection[place]].type;
  }

  const ReadOptions& options_;
  const std::unique_ptr<InputFile> file_;

 private:
  bool NextGroup() {
    for (const std::optional<Cells>& cells : std::exchange(cells_, {})) {
      if (cells) {
        cells->CheckEnd();
      }
    }
    if (!groups_.Next()) {
      FinishRange();
      return false;
    }
    double bytes = 0;
    for (const std::size_t column : options_.projection) {
      const bool is_stored = column < groups_.columns();
      cells_.push_back(is_stored ? std::optional(groups_.Read(column)) : std::nullopt);
      bytes += is_stored ? static_cast<double>(groups_.PlainSize(column)) : 0;
    }
    if (bytes == 0) {
      CountCells();
    }
    if (ReadsLosslessly(options_.schema)) {
      RefuseSurplus();
    }
    rows_left_ = groups_.rows();
    batch_rows_ = BatchRowsFor(bytes / static_cast<double>(std::max<std::size_t>(rows_left_, 1)));
    return true;
  }

  // Nothing else vouches for the number of rows.
  void CountCells() {
    std::size_t smallest = 0;
    for (std::size_t column = 1; column < groups_.columns(); ++column) {
      smallest = groups_.PlainSize(column) < groups_.PlainSize(smallest) ? column : smallest;
    }
    Cells cells = groups_.Read(smallest);
    for (std::size_t row = 0; row < groups_.rows(); ++row) {
      cells.Next();
    }
    cells.CheckEnd();
  }

  void RefuseSurplus() {
    for (std::size_t column = options_.schema.columns.size(); column < groups_.columns();
         ++column) {
      Cells cells = groups_.Read(column);
      for (std::size_t row = 0; row < groups_.rows(); ++row) {
        if (!IsNull(cells.Next())) {
          throw HiddenValuesError(options_.schema,
                                  file_->path() + " has values of columns that the table lacks",
                                  "Give the table those too, with ALTER TABLE.");
        }
      }
    }
  }

  RowGroups groups_;
  std::vector<std::optional<Cells>> cells_;  // Nullopt for a column that the file lacks.
  std::size_t rows_left_ = 0;
  std::size_t batch_rows_ = 0;
};

class BinaryRcReader final : public RcReader {
 public:
  BinaryRcReader(const ReadOptions& options, ScanLosses& losses, std::unique_ptr<InputFile> file,
                 ByteRange range)
      : RcReader(options, std::move(file), range), decoder_(options, file_->path(), losses) {}

 private:
  void ReadCells(std::size_t place, Cells& cells, std::size_t rows, duckdb::Vector& out) override {
    VectorWriter writer(out, TypeAt(place));
    for (std::size_t row = 0; row < rows; ++row) {
      decoder_.ReadCell(options_.projection[place], cells.Next(), writer, row);
    }
    DropRepeatedKeys(out, TypeAt(place), rows);
  }

  bool IsNull(std::string_view cell) const override { return cell.empty(); }

  LazyBinaryDecoder decoder_;
};

// What the readers of text share.
struct CellText {
  explicit CellText(const FileSchema& schema)
      : dialect(schema, text::Framing::kCells), findings(schema, dialect) {}

  const text::Dialect dialect;
  text::ScanFindings findings;
};

class TextRcReader final : public RcReader {
 public:
  TextRcReader(const ReadOptions& options, CellText& shared, std::unique_ptr<InputFile> file,
               ByteRange range)
      : RcReader(options, std::move(file), range),
        shared_(shared),
        range_(range),
        state_(shared.dialect),
        inspector_(options, shared.dialect, file_->path(), range.offset, /*starts_file=*/false) {
    for (std::size_t place = 0; place < options.projection.size(); ++place) {
      parsers_.push_back(text::ValueParser::Make(TypeAt(place), /*level=*/1, state_));
    }
  }

  ~TextRcReader() override {
    if (!failed_) {
      shared_.findings.Add(inspector_.findings());
    }
  }

 private:
  void StartBatch(std::size_t rows) override { inspector_.StartCells(rows); }

  void ReadCells(std::size_t place, Cells& cells, std::size_t rows, duckdb::Vector& out) override {
    const char* const bytes = cells.owner()->data();
    bounds_.resize(2 * rows);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::string_view cell = cells.Next();
      bounds_[2 * row] = static_cast<std::int32_t>(cell.data() - bytes - 1);
      bounds_[2 * row + 1] = static_cast<std::int32_t>(cell.end() - bytes);
      inspector_.CheckCell(options_.projection[place], row, cell);
    }
    VectorWriter writer(out, TypeAt(place));
    ShareBlock(out, HolderOf(cells.owner()));
    parsers_[place]->ParseColumn({bytes, bounds_.data(), 2, rows}, writer, 0);
    inspector_.AddBadValues(options_.projection[place], state_.bad_values);
    state_.bad_values.clear();
  }

  void FinishBatch() override {
    shared_.findings.Enforce(inspector_, file_->path(), [this] {
      failed_ = true;
      std::int64_t rows = 0;
      for (RowGroups earlier(*file_, {0, range_.offset}); range_.offset > 0 && earlier.Next();) {
        rows += static_cast<std::int64_t>(earlier.rows());
      }
      return rows;
    });
  }

  void FinishRange() override {
    if (range_.length > 0 && range_.end() < file_->size()) {
      shared_.findings.AddLineCount(file_->path(), range_, inspector_.lines_seen());
    }
  }

  bool IsNull(std::string_view cell) const override { return cell == shared_.dialect.null_text; }

  CellText& shared_;
  const ByteRange range_;
  text::ParseState state_;
  text::Inspector inspector_;
  std::vector<std::unique_ptr<text::ValueParser>> parsers_;
  std::vector<std::int32_t> bounds_;
  bool failed_ = false;
};

class RcScan final : public FormatScan {
 public:
  RcScan(ReadOptions options, bool is_binary)
      : options_(std::move(options)), is_binary_(is_binary) {
    if (!is_binary) {
      text_.emplace(options_.schema);
    }
  }

  bool IsSplittable(const std::string& /*path*/) const override { return true; }

  std::unique_ptr<FileReader> Open(std::unique_ptr<InputFile> file, ByteRange range) override {
    if (is_binary_ && !IsMisdeclared(*file, range)) {
      return std::make_unique<BinaryRcReader>(options_, losses_, std::move(file), range);
    }
    return std::make_unique<TextRcReader>(options_, *text_, std::move(file), range);
  }

  std::vector<ReadStep> PlanReads(std::unique_ptr<InputFile> file, ByteRange range,
                                  const FetchNow& /*fetch*/) override {
    return PlanRangeReads(*file, range);
  }

  void Report(Warnings& warnings) const override {
    const std::string& table = options_.schema.table;
    losses_.Report(table, warnings);
    if (text_) {
      text_->findings.Report(warnings);
    }
    if (!misdeclared_.empty()) {
      warnings.Add(fmt::format(
          "{} holds text, and was read as such, but {} declares RCFile's binary SerDe. Hive would "
          "misread it. If all its files are text: SET hive.exec.schema.evolution=false; ALTER "
          "TABLE {} SET SERDE '{}';",
          misdeclared_, table, table, kColumnarSerDe));
    }
  }

 private:
  bool IsMisdeclared(InputFile& file, ByteRange range) {
    const auto judge = [&] {
      return std::make_shared<const bool>(BlameFile(
          file.path(), Container::kRcFile, [&] { return HoldsTextCells(file, options_.schema); }));
    };
    if (options_.projection.empty() || !*verdicts_.Get(file, range, judge)) {
      return false;
    }
    const std::scoped_lock lock(mutex_);
    if (!text_) {
      text_.emplace(options_.schema);
    }
    misdeclared_ = misdeclared_.empty() ? file.path() : std::min(misdeclared_, file.path());
    return true;
  }

  const ReadOptions options_;
  const bool is_binary_;
  ScanLosses losses_;
  FooterCache<bool> verdicts_;
  std::mutex mutex_;
  std::optional<CellText> text_;
  std::string misdeclared_;  // The first such file.
};

}  // namespace

std::unique_ptr<FormatScan> StartRcScan(ReadOptions options, bool is_binary) {
  return std::make_unique<RcScan>(std::move(options), is_binary);
}

}  // namespace skep::hadoop
