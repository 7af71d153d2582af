// Avro's binary encoding of single values.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "format/avro/schema.h"
#include "format/damaged_bytes.h"
#include "skep/type.h"
#include "types/binary_forms.h"

namespace skep::avro {

// Values such as null take no bytes, so the number of them in a block needs a limit of its own.
inline constexpr std::int64_t kMostEmptyValues = 1 << 24;

// Takes values off the front of some bytes, and throws Damage if they end too soon.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes)
      : next_(bytes.data()),
        end_(next_ + bytes.size()),
        most_items_(std::ssize(bytes) + kMostEmptyValues) {}

  std::string_view rest() const { return {next_, end_}; }
  // Of all the arrays and maps so far.
  std::int64_t items() const { return items_; }

  // Also for an int, and the index of an enum's symbol.
  [[gnu::always_inline]] std::int64_t Long() {
    const std::uint64_t zigzag = next_ != end_ && static_cast<unsigned char>(*next_) < 0x80
                                     ? static_cast<unsigned char>(*next_++)
                                     : LongVarint();
    return static_cast<std::int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }

  [[gnu::always_inline]] std::string_view Fixed(std::int64_t size) {
    if (static_cast<std::uint64_t>(size) > rest().size()) {
      Fail("a value runs past the end of its block");
    }
    next_ += size;
    return {next_ - size, next_};
  }

  // Also for a string.
  [[gnu::always_inline]] std::string_view Bytes() { return Fixed(Long()); }
  bool Boolean() { return Fixed(1)[0] != 0; }

  // For float and double.
  template <class T>
  T Real() {
    T value;
    std::memcpy(&value, Fixed(sizeof value).data(), sizeof value);
    return value;
  }

  // Which of its branches a union takes.
  [[gnu::always_inline]] std::size_t Branch(std::size_t branches) {
    const auto branch = static_cast<std::uint64_t>(Long());
    if (branch >= branches) {
      Fail("a union has no such branch");
    }
    return branch;
  }

  // The type of the value that comes next: of a union, the branch that it takes.
  const Schema& Resolve(const Schema& type) {
    return type.kind == Schema::Kind::kUnion ? *type.members[Branch(type.members.size())] : type;
  }
  const Schema& Resolve(Schema&& type) = delete;

  // How many items an array or map has before the next such count. 0 ends it.
  std::int64_t ItemCount();

  template <class Read>
  void ForEachItem(const Read& read) {
    for (std::int64_t left = ItemCount(); left > 0; left = left > 1 ? left - 1 : ItemCount()) {
      read();
    }
  }

  void Skip(const Schema& type);

  [[noreturn]] static void Fail(const char* reason);

 private:
  std::uint64_t LongVarint();

  const char* next_;
  const char* end_;
  std::int64_t most_items_;
  std::int64_t items_ = 0;
};

void AppendLong(std::string& out, std::int64_t value);
void AppendBytes(std::string& out, std::string_view bytes);

template <class T>
void AppendReal(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace skep::avro
