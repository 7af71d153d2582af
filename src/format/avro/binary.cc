#include "format/avro/binary.h"

namespace skep::avro {

void Decoder::Fail(const char* reason) {
  throw Damage(reason);
}

std::uint64_t Decoder::LongVarint() {
  std::uint64_t value = 0;
  const char* next = next_;
  for (int shift = 0; shift < 64 && next != end_; shift += 7) {
    const auto byte = static_cast<unsigned char>(*next++);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      next_ = next;
      return value;
    }
  }
  Fail("a number does not end");
}

std::int64_t Decoder::ItemCount() {
  std::int64_t count = Long();
  if (count < 0) {
    count = -count;
    Long();  // Their size in bytes.
  }
  if (count < 0 || count > most_items_ - items_) {
    Fail("an array or map has more items than its block could hold");
  }
  items_ += count;
  return count;
}

void Decoder::Skip(const Schema& type) {
  using Kind = Schema::Kind;
  switch (type.kind) {
    case Kind::kNull:
      return;
    case Kind::kBoolean:
      return void(Fixed(1));
    case Kind::kInt:
    case Kind::kLong:
    case Kind::kEnum:
      return void(Long());
    case Kind::kFloat:
      return void(Fixed(sizeof(float)));
    case Kind::kDouble:
      return void(Fixed(sizeof(double)));
    case Kind::kBytes:
    case Kind::kString:
      return void(Bytes());
    case Kind::kFixed:
      return void(Fixed(type.size));
    case Kind::kUnion:
      return Skip(Resolve(type));
    case Kind::kRecord:
      for (const RecordField& field : type.fields) {
        Skip(*field.type);
      }
      return;
    case Kind::kArray:
    case Kind::kMap:
      return ForEachItem([&] {
        if (type.kind == Kind::kMap) {
          Bytes();
        }
        Skip(*type.members[0]);
      });
  }
}

void AppendLong(std::string& out, std::int64_t value) {
  auto zigzag = (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) {
    out.push_back(static_cast<char>(zigzag | 0x80));
  }
  out.push_back(static_cast<char>(zigzag));
}

void AppendBytes(std::string& out, std::string_view bytes) {
  AppendLong(out, std::ssize(bytes));
  out += bytes;
}

}  // namespace skep::avro
