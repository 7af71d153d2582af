// Making ORC files as other writers would, and looking inside them.
#pragma once

#include <fstream>
#include <functional>
#include <sstream>

#include <orc/OrcFile.hh>

#include "format/assertions.h"
#include "format/format_fixture.h"
#include "format/orc/metadata.h"
#include "format/orc/types.h"
#include "types/datetime.h"

namespace skep {

using orc_format::proto::Footer;
using orc_format::proto::PostScript;
using Op = Predicate::Op;

inline Value Int(Int128 value) {
  return Value::Integer(value);
}
inline Value Text(std::string text) {
  return Value::String(std::move(text));
}
inline Value Day(std::string_view text) {
  return Int(ParseDate(text).value());
}
inline Value Time(std::string_view text) {
  return Int(ParseTimestamp(text, true).value());
}
inline Value List(std::vector<Value> items) {
  return Value::List(std::move(items));
}
inline const Value kNull;

// `columns` is as in "id:int,name:string".
inline FileSchema Schema(const std::string& columns, Properties properties = {}) {
  const auto type = orc::Type::buildTypeFromString("struct<" + columns + ">");
  FileSchema schema{"t", orc_format::FromOrcType(*type).children(), std::move(properties)};
  schema.settings.Set("hive.local.time.zone", "UTC");
  return schema;
}

// Rows of one column.
inline std::vector<Row> Column(const std::vector<Value>& values) {
  std::vector<Row> rows;
  rows.reserve(values.size());
  for (const Value& value : values) {
    rows.push_back({value});
  }
  return rows;
}

inline std::vector<Row> Generate(int count, const std::function<Row(int)>& row) {
  std::vector<Row> rows;
  rows.reserve(count);
  for (int i = 0; i < count; ++i) {
    rows.push_back(row(i));
  }
  return rows;
}

// What reading the rows back should give.
inline Lines Print(const FileSchema& schema, const std::vector<Row>& rows) {
  Lines lines;
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += i == 0 ? "" : "\t";
      line += DisplayText(row[i], schema.columns[i].type);
    }
  }
  return lines;
}

// A batch that owns its columns.
struct OwnedBatch : Batch {
  OwnedBatch(const std::vector<Field>& fields, std::span<const Row> values) {
    rows = values.size();
    for (const Field& field : fields) {
      auto buffer = std::make_unique<ColumnBuffer>(field.type, rows);
      for (std::size_t row = 0; row < rows; ++row) {
        buffer->SetValue(row, values[row][buffers.size()]);
      }
      columns.push_back(buffer->View());
      buffers.push_back(std::move(buffer));
    }
  }

  std::vector<std::unique_ptr<ColumnBuffer>> buffers;
};

// A file in memory that counts what is read of it.
class CountedFile final : public InputFile {
 public:
  CountedFile(std::string_view bytes, std::int64_t& bytes_read)
      : bytes_(bytes), bytes_read_(bytes_read) {}

  const std::string& path() const override { return path_; }
  std::int64_t size() const override { return std::ssize(bytes_); }
  void ReadAt(std::int64_t offset, std::span<char> buffer) override {
    bytes_read_ += static_cast<std::int64_t>(bytes_.copy(buffer.data(), buffer.size(), offset));
  }

 private:
  std::string path_ = "/counted";
  std::string_view bytes_;
  std::int64_t& bytes_read_;
};

class OrcTest : public FormatFixture {
 protected:
  std::string WriteOrc(const FileSchema& schema, const std::vector<Row>& rows) {
    return Write(OrcDriver(), schema, rows);
  }
  Lines ReadOrc(const std::string& path, const FileSchema& schema, std::int64_t range_size = 0) {
    return Read(OrcDriver(), path, OptionsFor(schema), range_size);
  }

  // A file of one column, made by the library alone, with wide vectors and no compression.
  template <class ColumnBatch>
  std::string WriteWithLibrary(const std::string& column, orc::WriterOptions options,
                               std::size_t rows, const std::function<void(ColumnBatch&)>& fill) {
    std::string path = NewPath();
    const auto type = orc::Type::buildTypeFromString("struct<" + column + ">");
    const auto stream = orc::writeLocalFile(path);
    const auto writer =
        orc::createWriter(*type, stream.get(), options.setCompression(orc::CompressionKind_NONE));
    const auto batch = writer->createRowBatch(rows);
    auto& values =
        dynamic_cast<ColumnBatch&>(*dynamic_cast<orc::StructVectorBatch&>(*batch).fields[0]);
    fill(values);
    batch->numElements = values.numElements = rows;
    writer->add(*batch);
    writer->close();
    return path;
  }

  static std::unique_ptr<orc::Reader> Open(const std::string& path) {
    return orc::createReader(orc::readLocalFile(path), {});
  }

  static orc_format::proto::FileTail TailOf(const orc::Reader& reader) {
    return orc_format::ParseMessage<orc_format::proto::FileTail>(reader.getSerializedFileTail());
  }

  static std::string Load(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
  }

  std::string Save(const std::string& bytes) {
    std::string path = NewPath();
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  // A copy of an uncompressed file with a changed tail, and so without checksums.
  std::string EditTail(const std::string& path,
                       const std::function<void(Footer& footer, PostScript& post_script)>& edit) {
    const auto reader = Open(path);
    Footer footer = TailOf(*reader).footer();
    PostScript post_script = TailOf(*reader).post_script();
    footer.clear_checksums();
    post_script.clear_checksum();
    edit(footer, post_script);
    std::string bytes = Load(path);
    bytes.resize(bytes.size() - 1 - reader->getFilePostscriptLength() -
                 reader->getFileFooterLength());
    post_script.set_footer_length(footer.ByteSizeLong());
    const std::string last = post_script.SerializeAsString();
    return Save(bytes + footer.SerializeAsString() + last + static_cast<char>(last.size()));
  }

  // As if Java's writer had made it, before files recorded their calendar.
  std::string AsJava(const std::string& path,
                     orc::WriterVersion version = orc::WriterVersion_ORC_135) {
    return EditTail(path, [&](Footer& footer, PostScript& post_script) {
      footer.clear_writer();
      footer.clear_calendar();
      footer.clear_software_version();
      post_script.set_writer_version(version);
    });
  }

  // A copy in which the last `from` has become `to`, of the same length.
  std::string Replace(const std::string& path, std::string_view from, std::string_view to) {
    std::string bytes = Load(path);
    return Save(bytes.replace(bytes.rfind(from), from.size(), to));
  }

  const Properties uncompressed_ = {{"orc.compress", "NONE"}};
};

}  // namespace skep
