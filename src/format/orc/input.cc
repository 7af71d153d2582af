#include "format/orc/input.h"

#include <cstdlib>
#include <limits>
#include <ostream>
#include <utility>

#include <fmt/format.h>

#include "format/orc/types.h"

namespace skep::orc_format {
namespace {

// The library allocates whatever a length in the file asks for, and never tests the result.
class CheckedPool final : public orc::MemoryPool {
 public:
  char* malloc(std::uint64_t size) override {
    if (size > kLargest) {
      throw orc::ParseError(fmt::format("it claims a buffer of {} bytes", size));
    }
    void* memory = std::malloc(size);
    if (memory == nullptr && size > 0) {
      throw std::bad_alloc();
    }
    return static_cast<char*>(memory);
  }

  void free(char* memory) override { std::free(memory); }

 private:
  static constexpr std::uint64_t kLargest = std::uint64_t{1} << 31;
};

// Stateless, and outlives every batch that DuckDB holds on to.
orc::MemoryPool& Pool() {
  static CheckedPool pool;
  return pool;
}

// Thrown to stop the library when it tries to read bytes that Input::TriesToRead is watching for.
struct ReadRefused : std::exception {};

std::vector<Stripe> ListStripes(const orc::Reader& reader, std::uint64_t file_size) {
  std::vector<Stripe> stripes;
  std::uint64_t end = 0;
  std::uint64_t rows = 0;
  for (std::uint64_t index = 0; index < reader.getNumberOfStripes(); ++index) {
    const auto stripe = reader.getStripe(index);
    const Int128 stripe_end = Int128{stripe->getOffset()} + stripe->getIndexLength() +
                              stripe->getDataLength() + stripe->getFooterLength();
    if (stripe->getOffset() < end || stripe_end >= file_size || stripe->getFooterLength() == 0) {
      throw orc::ParseError(fmt::format("stripe {} is out of place", index));
    }
    if (stripe->getNumberOfRows() > 0) {
      stripes.push_back(
          {.index = index,
           .offset = static_cast<std::int64_t>(stripe->getOffset()),
           .first_row = static_cast<std::int64_t>(rows),
           .rows = static_cast<std::int64_t>(stripe->getNumberOfRows()),
           .share = static_cast<double>(stripe->getLength()) / static_cast<double>(file_size)});
    }
    end = static_cast<std::uint64_t>(stripe_end);
    rows += stripe->getNumberOfRows();
  }
  if (rows != reader.getNumberOfRows() || static_cast<std::int64_t>(rows) < 0) {
    throw orc::ParseError(
        fmt::format("its stripes hold {} rows of {}", rows, reader.getNumberOfRows()));
  }
  return stripes;
}

std::vector<ColumnSize> ListColumnSizes(const proto::Footer& footer) {
  std::vector<ColumnSize> sizes;
  proto::ColumnStatistics column;
  for (const std::string& bytes : footer.statistics()) {
    if (!column.ParseFromString(bytes)) {
      break;
    }
    sizes.push_back({static_cast<std::int64_t>(column.values()),
                     std::max(column.strings().sum(), column.binaries().sum())});
  }
  return sizes;
}

}  // namespace

Error DamagedFile(const std::string& path, const std::exception& cause) {
  return {ErrorCode::kCorruptFile,
          fmt::format("{} is damaged or is not an ORC file: {}", path, cause.what()),
          "Restore the file, or move it out of the table's directory."};
}

class Input::Stream final : public orc::InputStream {
 public:
  explicit Stream(InputFile& file) : file_(file) {}

  std::uint64_t getLength() const override { return file_.size(); }
  std::uint64_t getNaturalReadSize() const override { return 256 << 10; }
  const std::string& getName() const override { return file_.path(); }

  void read(void* buffer, std::uint64_t length, std::uint64_t offset) override {
    if (offset >= refused.first && offset < refused.second) {
      throw ReadRefused();
    }
    if (offset > getLength() || length > getLength() - offset) {
      throw orc::ParseError("it refers to bytes past its end");
    }
    if (offset == kept_offset_ && length == kept_.size()) {
      kept_.copy(static_cast<char*>(buffer), length);
    } else {
      file_.ReadAt(static_cast<std::int64_t>(offset), {static_cast<char*>(buffer), length});
    }
  }

  // For bytes that the library is about to ask for several times.
  void Keep(std::uint64_t offset, std::uint64_t length) {
    std::string bytes(length, '\0');
    read(bytes.data(), length, offset);
    kept_ = std::move(bytes);
    kept_offset_ = offset;
  }

  std::pair<std::uint64_t, std::uint64_t> refused;  // A range of offsets.
  std::ostream discarded_warnings{nullptr};

 private:
  InputFile& file_;
  std::uint64_t kept_offset_ = 0;
  std::string kept_;
};

Input::Input(InputFile& file, const Tail* tail)
    : checked_(tail != nullptr && tail->checksums
                   ? std::make_unique<CheckedBody>(file, *tail->checksums)
                   : nullptr),
      file_(checked_ ? *checked_ : file) {
  auto stream = std::make_unique<Stream>(file_);
  stream_ = stream.get();
  orc::ReaderOptions options;
  options.setReaderMetrics(metrics_.get());
  options.setMemoryPool(Pool()).setErrorStream(stream->discarded_warnings);
  if (tail != nullptr) {
    options.setSerializedFileTail(tail->serialized);
  }
  reader_ = orc::createReader(std::move(stream), options);
}

bool Input::TriesToRead(const orc::RowReaderOptions& options, std::uint64_t first,
                        std::uint64_t end) {
  const auto rows = reader_->createRowReader(options);
  const auto never_filled = rows->createRowBatch(1);
  bool reached = true;
  stream_->refused = {first, end};
  try {
    reached = rows->next(*never_filled);
  } catch (const ReadRefused&) {
    reached = true;
  }
  stream_->refused = {};
  return reached;
}

// The library has no call for these two. It tests the statistics as it starts to read.
bool Input::MayHoldRows(const orc::RowReaderOptions& options) {
  return TriesToRead(options, 0, UINT64_MAX);
}

double Input::ShareToRead(const orc::RowReaderOptions& options,
                          const orc::StripeInformation& stripe) {
  metrics_->SelectedRowGroupCount = 0;
  const std::uint64_t data = stripe.getOffset() + stripe.getIndexLength();
  if (!TriesToRead(options, data, data + stripe.getDataLength())) {
    return 0;
  }
  const std::uint64_t groups = (stripe.getNumberOfRows() - 1) / reader_->getRowIndexStride() + 1;
  const std::uint64_t selected = std::max<std::uint64_t>(metrics_->SelectedRowGroupCount, 1);
  return static_cast<double>(selected) / static_cast<double>(groups);
}

std::unique_ptr<orc::StripeInformation> Input::OpenStripe(const Stripe& stripe) {
  auto information = reader_->getStripe(stripe.index);
  stream_->Keep(
      information->getOffset() + information->getIndexLength() + information->getDataLength(),
      information->getFooterLength());
  const auto columns = static_cast<std::uint32_t>(reader_->getType().getMaximumColumnId() + 1);
  // Asks for no column's index, but on the way the library checks that each has an encoding.
  reader_->getRowGroupIndex(static_cast<std::uint32_t>(stripe.index), {columns});
  for (std::uint64_t i = 0; i < information->getNumberOfStreams(); ++i) {
    if (information->getStreamInformation(i)->getColumnId() >= columns) {
      throw orc::ParseError("a stream belongs to no column");
    }
  }
  for (std::uint32_t id = 0; id < columns; ++id) {
    if (information->getDictionarySize(id) > std::numeric_limits<std::int32_t>::max()) {
      throw orc::ParseError("a dictionary has an impossible size");
    }
  }
  return information;
}

Tail ReadTail(InputFile& file) {
  CheckedTail checked(file);
  const Input input(checked);
  const orc::Reader& reader = input.reader();
  const orc::Type& root = reader.getType();
  auto file_tail = ParseMessage<proto::FileTail>(reader.getSerializedFileTail());
  proto::Footer& footer = *file_tail.mutable_footer();
  std::optional<FileChecksums> checksums = checked.Checksums(footer);
  if (std::cmp_not_equal(root.getMaximumColumnId() + 1, footer.types_size())) {
    throw orc::ParseError("its types do not form a tree");
  }
  if (root.getKind() != orc::STRUCT) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("{} is an ORC file of single values of type {}, and not of rows",
                            file.path(), root.toString()),
                "A table's file has a struct at its root, with a field for each column. Write it "
                "again with one.");
  }

  Tail tail{
      .columns = FromOrcType(root).children(),
      .stripes = ListStripes(reader, file.size()),
      .rows = static_cast<std::int64_t>(reader.getNumberOfRows()),
      .sizes = ListColumnSizes(footer),
      .writer = reader.getWriterId(),
      .writer_version = reader.getWriterVersion(),
      .written_by_skep = footer.software_version().ends_with(kSoftwareSuffix),
      .checksums = std::move(checksums),
  };
  if (footer.calendar() != 0) {
    tail.proleptic = footer.calendar() == kProlepticCalendar;
  }
  for (proto::Footer::Type& type : *footer.mutable_types()) {
    if (type.kind() == orc::TIMESTAMP) {
      type.set_kind(orc::TIMESTAMP_INSTANT);
    }
  }
  tail.serialized = file_tail.SerializeAsString();
  return tail;
}

proto::StripeStatistics ReadStripeStatistics(const Input& input) {
  const orc::Reader& reader = input.reader();
  const Compression compression{reader.getCompression(), reader.getCompressionSize()};
  if (!compression.IsKnown()) {
    return {};
  }
  const Int128 end = Int128{input.file().size()} - 1 - reader.getFilePostscriptLength() -
                     reader.getFileFooterLength();
  const Int128 start = end - reader.getStripeStatisticsLength();
  if (start < 0) {
    throw orc::ParseError("the statistics of its stripes lie outside it");
  }
  return ParseMessage<proto::StripeStatistics>(StreamReader(input.file(), compression,
                                                            static_cast<std::int64_t>(start),
                                                            static_cast<std::int64_t>(end - start))
                                                   .ReadToEnd());
}

}  // namespace skep::orc_format
