#include "format/orc/column_encoder.h"

#include "skep/error.h"

namespace skep::orc_format {
namespace {

class StructEncoder final : public ColumnEncoder {
 public:
  using ColumnEncoder::ColumnEncoder;

 private:
  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    std::size_t size = 0;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      size += members_[i]->Add(column.children[i], rows);
    }
    return size;
  }
};

// Maps too, whose entries are structs of a key and a value.
class ListEncoder final : public ColumnEncoder {
 public:
  using ColumnEncoder::ColumnEncoder;

 private:
  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    sizes_.resize(rows.count);
    elements_.clear();
    for (std::size_t i = 0; i < rows.count; ++i) {
      const auto entry = column.Get<ListEntry>(rows[i]);
      sizes_[i] = static_cast<std::int64_t>(entry.length);
      for (std::uint64_t element = 0; element < entry.length; ++element) {
        elements_.push_back(static_cast<std::uint32_t>(entry.offset + element));
      }
    }
    lengths_.Add(sizes_);
    const std::vector<ColumnView>& parts =
        members_.size() == 1 ? column.children : column.children[0].children;
    std::size_t size = rows.count;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      size += members_[i]->Add(parts[i], {.count = elements_.size(), .rows = elements_.data()});
    }
    return size;
  }

  void EndValues(proto::ColumnStatistics& /*statistics*/) override { lengths_.EndRowGroup(); }
  std::size_t ValueBytes() const override { return lengths_.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.encoding = orc::ColumnEncodingKind_DIRECT_V2;
    column.streams.emplace_back(orc::StreamKind_LENGTH, lengths_.Finish());
  }

  IntegerRuns lengths_{false};
  std::vector<std::int64_t> sizes_;
  std::vector<std::uint32_t> elements_;
};

class UnionEncoder final : public ColumnEncoder {
 public:
  using ColumnEncoder::ColumnEncoder;

 private:
  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    std::vector<std::vector<std::uint32_t>> by_tag(members_.size());
    for (std::size_t i = 0; i < rows.count; ++i) {
      const auto tag = column.children[0].Get<std::uint8_t>(rows[i]);
      Check(tag < by_tag.size(), "a union's tag names an alternative");
      tags_.bytes += static_cast<char>(tag);
      by_tag[tag].push_back(static_cast<std::uint32_t>(rows[i]));
    }
    std::size_t size = rows.count;
    for (std::size_t tag = 0; tag < by_tag.size(); ++tag) {
      size += members_[tag]->Add(column.children[tag + 1],
                                 {.count = by_tag[tag].size(), .rows = by_tag[tag].data()});
    }
    return size;
  }

  void EndValues(proto::ColumnStatistics& /*statistics*/) override { tags_.EndRowGroup(); }
  std::size_t ValueBytes() const override { return tags_.bytes.size(); }

  void FinishValues(EncodedColumn& column) override {
    column.streams.emplace_back(orc::StreamKind_DATA, EncodeByteRuns(tags_));
  }

  PlainStream tags_;
};

}  // namespace

ColumnEncoder::ColumnEncoder(const ColumnSetup& setup) {
  const WriteChoices& choices = setup.choices;
  for (std::uint64_t i = 0; i < setup.type.getSubtypeCount(); ++i) {
    members_.push_back(MakeColumnEncoder({*setup.type.getSubtype(i), choices, setup.clock}));
  }
  if (choices.stride > 0 && choices.bloom_columns.contains(setup.type.getColumnId())) {
    bloom_.emplace(choices.stride, choices.bloom_false_positives);
  }
}

std::size_t ColumnEncoder::Add(const ColumnView& column, const RowSet& rows) {
  RowSet kept = rows;
  if (column.validity == nullptr) {
    present_.AddOnes(rows.count);
  } else {
    present_rows_.resize(rows.count);
    std::size_t count = 0;
    for (std::size_t i = 0; i < rows.count; ++i) {
      const bool present = !column.IsNull(rows[i]);
      present_.Add(present);
      present_rows_[count] = static_cast<std::uint32_t>(rows[i]);
      count += present ? 1 : 0;
    }
    if (count < rows.count) {
      kept = {.count = count, .rows = present_rows_.data()};
      group_has_null_ = stripe_has_null_ = true;
    }
  }
  const std::size_t size = kept.count > 0 ? AddValues(column, kept) : 0;
  values_ += kept.count;
  return size;
}

void ColumnEncoder::EndRowGroup() {
  proto::ColumnStatistics& group = *encoded_.row_index.add_entries()->mutable_statistics();
  EndValues(group);
  group.set_values(std::exchange(values_, 0));
  group.set_contains_null(std::exchange(group_has_null_, false));
  present_.EndRowGroup();
  if (bloom_) {
    bloom_->MoveTo(*encoded_.bloom_index.add_filters());
  }
  for (const auto& member : members_) {
    member->EndRowGroup();
  }
}

std::size_t ColumnEncoder::HeldBytes() const {
  std::size_t size = present_.size() + ValueBytes();
  for (const auto& member : members_) {
    size += member->HeldBytes();
  }
  return size;
}

void ColumnEncoder::Finish(std::vector<EncodedColumn>& columns) {
  if (stripe_has_null_) {
    encoded_.streams.emplace_back(orc::StreamKind_PRESENT, present_.Finish());
  }
  FinishValues(encoded_);
  columns.push_back(std::move(encoded_));
  for (const auto& member : members_) {
    member->Finish(columns);
  }
}

std::unique_ptr<ColumnEncoder> MakeColumnEncoder(const ColumnSetup& setup) {
  switch (setup.type.getKind()) {
    case orc::STRUCT:
      return std::make_unique<StructEncoder>(setup);
    case orc::LIST:
    case orc::MAP:
      return std::make_unique<ListEncoder>(setup);
    case orc::UNION:
      return std::make_unique<UnionEncoder>(setup);
    case orc::STRING:
    case orc::VARCHAR:
    case orc::CHAR:
    case orc::BINARY:
      return MakeStringEncoder(setup);
    default:
      return MakeNumberEncoder(setup);
  }
}

}  // namespace skep::orc_format
