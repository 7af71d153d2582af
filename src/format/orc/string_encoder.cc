// Text and binary values, as they come or through a sorted dictionary.
#include <array>

#include "format/orc/column_encoder.h"
#include "types/text_dictionary.h"
#include "types/utf8.h"

namespace skep::orc_format {
namespace {

// Statistics are held for every row group and read with every file, so long bounds are cut short.
// They cannot be left out: Hive would take the column for all NULL.
constexpr std::size_t kLongestOrcBound = 1024;

bool ContinuesCharacter(char byte) {
  return (byte & 0xC0) == 0x80;
}

std::string ShortMinimum(std::string_view text) {
  std::size_t size = std::min(text.size(), kLongestOrcBound);
  while (size > 0 && size < text.size() && ContinuesCharacter(text[size])) {
    --size;
  }
  return std::string(text.substr(0, size));
}

// Ends at a character that can be replaced by the next.
std::string ShortMaximum(std::string_view text) {
  for (std::size_t size = kLongestOrcBound; size > 0 && size < text.size(); --size) {
    const auto last = static_cast<std::uint8_t>(text[size - 1]);
    if (last != 0x7F && last < 0xBF && !ContinuesCharacter(text[size])) {
      return std::string(text.substr(0, size - 1)) + static_cast<char>(last + 1);
    }
  }
  return std::string(text);
}

class StringEncoder final : public ColumnEncoder {
 public:
  explicit StringEncoder(const ColumnSetup& setup)
      : ColumnEncoder(setup),
        binary_(setup.type.getKind() == orc::BINARY),
        padded_length_(setup.type.getKind() == orc::CHAR ? setup.type.getMaximumLength() : 0),
        threshold_(setup.choices.dictionary_threshold),
        sample_(setup.choices.dictionary_sample) {
    if (!binary_ && threshold_ > 0) {
      dictionary_.emplace();
    }
  }

 private:
  struct Bound {
    std::string text;
    std::uint64_t prefix = 0;
  };

  // A text that this row group has had, known by its StringRef. That of a long one only points at
  // the bytes, and so is good for one batch.
  struct Recent {
    using Words = std::array<std::uint64_t, 2>;
    static constexpr Words kNothing = {UINT64_MAX, 0};
    static constexpr int kPlaceBits = 8;

    static std::size_t SizeOf(Words text) { return static_cast<std::uint32_t>(text[0]); }
    static std::size_t PlaceOf(Words text) {
      return ((text[0] ^ text[1]) * 0x9e3779b97f4a7c15U) >> (64 - kPlaceBits);
    }
    bool Holds(Words text) const { return ((text[0] ^ words[0]) | (text[1] ^ words[1])) == 0; }

    Words words = kNothing;
    std::uint32_t id = 0;
    std::uint32_t batch = 0;
  };

  std::size_t AddValues(const ColumnView& column, const RowSet& rows) override {
    const std::size_t size_before = group_bytes_;
    const std::size_t first = codes_.size();
    codes_.resize(first + rows.count);
    if (dictionary_ && padded_length_ == 0) {
      LookUp(column, rows, codes_.data() + first);
    } else {
      for (std::size_t i = 0; i < rows.count; ++i) {
        auto text = column.Get<std::string_view>(rows[i]);
        if (padded_length_ > 0) {
          padded_.clear();
          AppendPadded(padded_, text, padded_length_);
          text = padded_;
        }
        group_bytes_ += text.size();
        codes_[first + i] =
            dictionary_ ? NoteEntry(dictionary_->Add(text), text) : AddDirectly(text);
      }
    }
    if (first < sample_ && codes_.size() >= sample_) {
      DropPoorDictionary();
    }
    return rows.count + group_bytes_ - size_before;
  }

  void LookUp(const ColumnView& column, const RowSet& rows, std::uint32_t* codes) {
    constexpr std::size_t kMost = TextDictionary::kMostAtOnce;
    std::array<std::string_view, kMost> texts;
    std::array<std::size_t, kMost> places;
    std::array<std::uint32_t, kMost> ids;
    const std::uint32_t batch = ++batches_;
    std::size_t bytes = 0;
    for (std::size_t next = 0; next < rows.count;) {
      std::size_t unknown = 0;
      for (; next < rows.count && unknown < kMost; ++next) {
        const auto words = column.Get<Recent::Words>(rows[next]);
        const Recent& recent = recent_[Recent::PlaceOf(words)];
        bytes += Recent::SizeOf(words);
        if (recent.Holds(words) &&
            (Recent::SizeOf(words) <= StringRef::kInlineSize || recent.batch == batch)) {
          codes[next] = recent.id;
        } else {
          texts[unknown] = column.Get<std::string_view>(rows[next]);
          places[unknown++] = next;
        }
      }
      dictionary_->Add({texts.data(), unknown}, ids.data());
      for (std::size_t i = 0; i < unknown; ++i) {
        const auto words = column.Get<Recent::Words>(rows[places[i]]);
        codes[places[i]] = NoteEntry(ids[i], texts[i]);
        recent_[Recent::PlaceOf(words)] = {words, ids[i], batch};
      }
    }
    group_bytes_ += bytes;
  }

  std::uint32_t NoteEntry(std::uint32_t id, std::string_view text) {
    if (id == last_groups_.size()) {
      last_groups_.push_back(0);
    }
    if (std::uint32_t& last = last_groups_[id]; last != group_starts_.size()) {
      last = static_cast<std::uint32_t>(group_starts_.size());
      Observe(text);
    }
    return id;
  }

  std::uint32_t AddDirectly(std::string_view text) {
    data_.bytes += text;
    Observe(text);
    return static_cast<std::uint32_t>(text.size());
  }

  void Observe(std::string_view text) {
    if (bloom_) {
      bloom_->AddBytes(text);
    }
    if (binary_) {
      return;
    }
    const std::uint64_t prefix = SortPrefix(text);
    if (!bounded_ || (prefix <= min_.prefix && text < min_.text)) {
      min_.text = text;
      min_.prefix = prefix;
    }
    if (!bounded_ || (prefix >= max_.prefix && text > max_.text)) {
      max_.text = text;
      max_.prefix = prefix;
    }
    bounded_ = true;
  }

  void DropPoorDictionary() {
    if (!dictionary_ || static_cast<double>(dictionary_->size()) <=
                            threshold_ * static_cast<double>(codes_.size())) {
      return;
    }
    for (std::uint32_t& code : codes_) {
      data_.bytes += dictionary_->Text(code);
      code = static_cast<std::uint32_t>(dictionary_->Text(code).size());
    }
    dictionary_.reset();
  }

  void EndValues(proto::ColumnStatistics& group) override {
    if (binary_) {
      group.mutable_binaries()->set_sum(static_cast<std::int64_t>(group_bytes_));
    } else {
      group.mutable_strings()->set_sum(static_cast<std::int64_t>(group_bytes_));
    }
    if (std::exchange(bounded_, false)) {
      group.mutable_strings()->set_minimum(ShortMinimum(min_.text));
      group.mutable_strings()->set_maximum(ShortMaximum(max_.text));
    }
    group_starts_.push_back(codes_.size());
    recent_.fill({});
    data_.starts.push_back(data_.starts.back() + std::exchange(group_bytes_, 0));
  }

  std::size_t ValueBytes() const override {
    return codes_.size() * sizeof(std::uint32_t) +
           (dictionary_ ? dictionary_->HeldBytes() : data_.bytes.size());
  }

  void FinishValues(EncodedColumn& column) override {
    DropPoorDictionary();
    if (!dictionary_ || codes_.empty()) {
      column.encoding = orc::ColumnEncodingKind_DIRECT_V2;
      column.streams.emplace_back(orc::StreamKind_DATA, std::move(data_));
      column.streams.emplace_back(orc::StreamKind_LENGTH, EncodeCodes());
      return;
    }
    const std::vector<std::uint32_t> sorted = dictionary_->SortedIds();
    std::vector<std::uint32_t> ranks(sorted.size());
    std::vector<std::int64_t> sizes(sorted.size());
    PlainStream texts{.starts = {}};
    for (std::uint32_t rank = 0; rank < sorted.size(); ++rank) {
      ranks[sorted[rank]] = rank;
      sizes[rank] = std::ssize(dictionary_->Text(sorted[rank]));
      texts.bytes += dictionary_->Text(sorted[rank]);
    }
    for (std::uint32_t& code : codes_) {
      code = ranks[code];
    }
    IntegerRuns lengths(false);
    lengths.Add(sizes);
    lengths.EndRowGroup();
    column.encoding = orc::ColumnEncodingKind_DICTIONARY_V2;
    column.dictionary_size = sorted.size();
    column.streams.emplace_back(orc::StreamKind_DATA, EncodeCodes());
    column.streams.emplace_back(orc::StreamKind_LENGTH, lengths.Finish()).second.starts.clear();
    column.streams.emplace_back(orc::StreamKind_DICTIONARY_DATA, std::move(texts));
  }

  PlainStream EncodeCodes() const {
    IntegerRuns runs(false);
    std::vector<std::int64_t> group;
    for (std::size_t i = 1; i < group_starts_.size(); ++i) {
      group.assign(codes_.data() + group_starts_[i - 1], codes_.data() + group_starts_[i]);
      runs.Add(group);
      runs.EndRowGroup();
    }
    return runs.Finish();
  }

  bool binary_;
  int padded_length_;
  double threshold_;
  std::size_t sample_;
  std::string padded_;

  std::optional<TextDictionary> dictionary_;
  std::array<Recent, 1 << Recent::kPlaceBits> recent_;
  std::uint32_t batches_ = 0;
  std::vector<std::uint32_t> last_groups_;  // Where each entry was last met, counted from 1.
  // Each value's entry in the dictionary, or without one its length in `data_`.
  std::vector<std::uint32_t> codes_;
  std::vector<std::size_t> group_starts_ = {0};  // In `codes_`.
  PlainStream data_;

  std::size_t group_bytes_ = 0;
  bool bounded_ = false;
  Bound min_;
  Bound max_;
};

}  // namespace

std::unique_ptr<ColumnEncoder> MakeStringEncoder(const ColumnSetup& setup) {
  return std::make_unique<StringEncoder>(setup);
}

}  // namespace skep::orc_format
