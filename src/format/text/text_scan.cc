// Reading text files into DuckDB's vectors.

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include "base/strings.h"
#include "format/losses.h"
#include "format/text/row_parser.h"
#include "format/text/text_format.h"
#include "format/vectors.h"

namespace skep::text {
namespace {

// A batch of very long lines ends early, since it keeps all their blocks in memory.
constexpr std::size_t kMaxBatchBytes = std::size_t{16} << 20;

// Makes every vector of strings in `vector` a co-owner of a block.
void ShareBlock(duckdb::Vector& vector, const duckdb::buffer_ptr<duckdb::VectorBuffer>& holder) {
  switch (vector.GetType().InternalType()) {
    case duckdb::PhysicalType::VARCHAR:
      return duckdb::StringVector::AddBuffer(vector, holder);
    case duckdb::PhysicalType::LIST:
      return ShareBlock(duckdb::ListVector::GetEntry(vector), holder);
    case duckdb::PhysicalType::STRUCT:
      for (const auto& field : duckdb::StructVector::GetEntries(vector)) {
        ShareBlock(*field, holder);
      }
      return;
    default:
      return;
  }
}

std::unique_ptr<RowParser> MakeRowParser(ParserContext context) {
  switch (context.dialect.serde) {
    case TextSerde::kDelimited:
      return MakeDelimitedParser(context);
    case TextSerde::kMultiDelimit:
      return MakeMultiDelimitParser(context);
    case TextSerde::kCsv:
      return MakeCsvParser(context);
    default:
      return context.dialect.IsJson() ? MakeJsonParser(context) : MakeRegexParser(context);
  }
}

class TextScan final : public FormatScan {
 public:
  explicit TextScan(ReadOptions options)
      : options_(std::move(options)), dialect_(options_.schema) {}

  bool IsSplittable(const std::string& path) const override {
    return text::IsSplittable(path, dialect_);
  }

  std::unique_ptr<FileReader> Open(std::unique_ptr<InputFile> file, ByteRange range) override;

  std::vector<ReadStep> PlanReads(std::unique_ptr<InputFile> file, ByteRange range,
                                  const FetchNow& /*fetch*/) override {
    return {{LineBlocks(*file, dialect_, range).BytesToRead()}};
  }

  void Report(Warnings& warnings) const override {
    const std::scoped_lock lock(mutex_);
    Findings findings = findings_;
    for (auto& [oddity, finding] : findings) {
      if (const auto before = LinesBefore(finding.path, finding.range_offset)) {
        finding.line = LineNumber(*before + finding.row);
      }
    }
    if (!findings.empty()) {
      warnings.Add(fmt::format("some text in {} does not fit its columns.\n  {}",
                               options_.schema.table,
                               Join(Describe(findings, options_.schema, dialect_), "\n  ")));
    }
  }

  void Add(const Findings& findings) {
    const std::scoped_lock lock(mutex_);
    MergeFindings(findings_, findings);
  }

  // For a range that has been read to its end, and has others after it.
  void AddLineCount(const std::string& path, ByteRange range, std::int64_t lines) {
    const std::scoped_lock lock(mutex_);
    ranges_[{path, range.offset + range.length}] = {range.offset, lines};
  }

  std::int64_t LineNumber(std::int64_t row_in_file) const {
    return dialect_.header_lines + row_in_file + 1;
  }

  const ReadOptions& options() const { return options_; }
  const Dialect& dialect() const { return dialect_; }

  // How many of a line's separators the LineSplitter has to find.
  std::size_t SeparatorsNeeded() const {
    const std::size_t fields = dialect_.serde == TextSerde::kDelimited ? FieldsNeeded(options_) : 0;
    return dialect_.last_takes_rest ? std::min(fields, options_.schema.columns.size() - 1) : fields;
  }

 private:
  struct CountedRange {
    std::int64_t offset;
    std::int64_t lines;
  };

  // Nullopt if the query ended before it had read them all.
  std::optional<std::int64_t> LinesBefore(const std::string& path, std::int64_t offset) const {
    std::int64_t lines = 0;
    while (offset > 0) {
      const auto found = ranges_.find({path, offset});
      if (found == ranges_.end()) {
        return std::nullopt;
      }
      lines += found->second.lines;
      offset = found->second.offset;
    }
    return lines;
  }

  ReadOptions options_;
  Dialect dialect_;
  mutable std::mutex mutex_;
  Findings findings_;
  std::map<std::pair<std::string, std::int64_t>, CountedRange> ranges_;  // By path and end.
};

class TextReader final : public FileReader {
 public:
  // `scan` must outlive it.
  TextReader(TextScan& scan, std::unique_ptr<InputFile> file, ByteRange range)
      : scan_(scan),
        dialect_(scan.dialect()),
        file_(std::move(file)),
        range_(range),
        blocks_(*file_, dialect_, range),
        splitter_(dialect_.separators[0], dialect_.escape, scan.SeparatorsNeeded()),
        inspector_(scan.options(), dialect_, file_->path(), range.offset, blocks_.starts_file()),
        parser_(MakeRowParser({scan.options(), dialect_, inspector_})) {}

  ~TextReader() override {
    if (!failed_) {
      scan_.Add(inspector_.findings());
    }
  }

  bool Next(duckdb::DataChunk& chunk) override {
    const ReadOptions& options = scan_.options();
    std::deque<VectorWriter> vectors;
    std::vector<ColumnWriter*> writers(options.projection.size());
    for (std::size_t i = 0; i < writers.size(); ++i) {
      const Type& type = options.schema.columns[options.projection[i]].type;
      writers[i] = &vectors.emplace_back(chunk.data[i], type);
    }
    std::size_t rows = 0;
    for (std::size_t bytes = 0; rows < kBatchRows && bytes < kMaxBatchBytes && HasLines();) {
      bytes += block_.text.size();
      const auto holder =
          duckdb::make_buffer<OwningBuffer<std::shared_ptr<const void>>>(block_.owner);
      for (std::size_t i = 0; i < writers.size(); ++i) {
        ShareBlock(chunk.data[i], holder);
      }
      while (rows < kBatchRows && !block_.text.empty()) {
        const char* const start = block_.text.data();
        const std::size_t first_row = std::exchange(rows, rows + ParseLines(writers, rows));
        if (options.row_numbers) {
          NoteOffsets(start,
                      duckdb::FlatVector::GetData<std::int64_t>(chunk.data.back()) + first_row);
        }
      }
    }
    if (inspector_.found_loss() || (dialect_.strict && !inspector_.findings().empty())) {
      FailOnFindings();
    }
    chunk.SetCardinality(rows);
    return rows > 0;
  }

 private:
  bool HasLines() {
    if (block_.text.empty()) {
      block_ = blocks_.Next().value_or(Block{});
      if (!block_.text.empty()) {
        inspector_.StartBlock(block_);
      } else if (range_.length > 0 && range_.offset + range_.length < file_->size()) {
        scan_.AddLineCount(file_->path(), range_, inspector_.lines_seen());
      }
    }
    return !block_.text.empty();
  }

  std::size_t ParseLines(ColumnWriters writers, std::size_t first_row) {
    const std::size_t rows = splitter_.Split(block_.text, kBatchRows - first_row);
    inspector_.StartLines(splitter_);
    try {
      parser_->Parse(splitter_, writers, first_row);
    } catch (const BadLine& bad) {
      failed_ = true;
      const std::int64_t row =
          CountEarlierLines() + inspector_.lines_before() + static_cast<std::int64_t>(bad.row());
      throw Error(bad.code(),
                  fmt::format("{} line {} {}", file_->path(), scan_.LineNumber(row), bad.what()),
                  bad.hint());
    }
    return rows;
  }

  // For the lines that have just been taken from the block, which began at `start`.
  void NoteOffsets(const char* start, std::int64_t* offsets) {
    if (!block_.offset) {
      throw Error(ErrorCode::kUnsupported,
                  file_->path() + " is not UTF-8, so BLOCK__OFFSET__INSIDE__FILE is not known");
    }
    for (std::size_t row = 0; row < splitter_.rows(); ++row) {
      offsets[row] = *block_.offset + (splitter_.line(row).data() - start);
    }
    // A byte order mark belongs to the first line.
    if (std::exchange(is_first_, false) && blocks_.starts_file() && dialect_.header_lines == 0) {
      offsets[0] = 0;
    }
    *block_.offset += block_.text.data() - start;
  }

  [[noreturn]] void FailOnFindings() {
    failed_ = true;
    Findings findings = inspector_.findings();
    const std::int64_t before = CountEarlierLines();
    for (auto& [oddity, finding] : findings) {
      finding.line = scan_.LineNumber(before + finding.row);
    }
    const FileSchema& schema = scan_.options().schema;
    const std::string causes = Join(Describe(findings, schema, dialect_), "\n");
    if (inspector_.found_loss()) {
      throw HiddenValuesError(schema, "some text in " + file_->path() + " does not fit its columns",
                              causes);
    }
    throw Error(
        ErrorCode::kCorruptFile,
        fmt::format("some text in {} does not fit its columns, and skep.text.strict is true",
                    schema.table),
        causes);
  }

  // Reads the file up to the range, so it is only for errors.
  std::int64_t CountEarlierLines() {
    LineBlocks earlier(*file_, dialect_, {0, range_.offset});
    LineSplitter splitter('\n', std::nullopt, 0);
    std::int64_t lines = 0;
    while (std::optional<Block> block = range_.offset > 0 ? earlier.Next() : std::nullopt) {
      while (!block->text.empty()) {
        lines += static_cast<std::int64_t>(splitter.Split(block->text, kBatchRows));
      }
    }
    return lines;
  }

  TextScan& scan_;
  const Dialect& dialect_;
  std::unique_ptr<InputFile> file_;
  const ByteRange range_;
  LineBlocks blocks_;
  Block block_;  // What is left of it.
  LineSplitter splitter_;
  Inspector inspector_;
  std::unique_ptr<RowParser> parser_;
  bool is_first_ = true;
  bool failed_ = false;
};

std::unique_ptr<FileReader> TextScan::Open(std::unique_ptr<InputFile> file, ByteRange range) {
  return std::make_unique<TextReader>(*this, std::move(file), range);
}

}  // namespace

std::unique_ptr<FormatScan> StartTextScan(ReadOptions options) {
  return std::make_unique<TextScan>(std::move(options));
}

}  // namespace skep::text
