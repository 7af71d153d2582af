#include "format/orc/protobuf.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace skep::orc_format {
namespace {

[[noreturn]] void Malformed() {
  throw std::runtime_error("malformed metadata");
}

std::uint64_t TakeVarint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) {
      return value;
    }
  }
  Malformed();
}

std::string_view TakeBytes(std::string_view& bytes, std::uint64_t count) {
  if (count > bytes.size()) {
    Malformed();
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

}  // namespace

void AppendVarint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) {
    out += static_cast<char>(value | 0x80);
  }
  out += static_cast<char>(value);
}

std::string_view SpanOfField(std::string_view message, int number) {
  std::string_view span;
  while (!message.empty()) {
    const char* const start = message.data();
    const std::uint64_t key = TakeVarint(message);
    constexpr std::uint64_t kVarintWire = 0;
    constexpr std::uint64_t kBytesWire = 2;
    const std::uint64_t value = TakeVarint(message);
    if ((key & 7) == kBytesWire) {
      TakeBytes(message, value);
    } else if ((key & 7) != kVarintWire) {
      Malformed();
    }
    if (std::cmp_equal(key >> 3, number)) {
      span = {span.empty() ? start : span.data(), message.data()};
    }
  }
  return span;
}

Message::Message(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::uint64_t key = TakeVarint(bytes);
    Entry entry{.number = static_cast<int>(key >> 3), .wire = static_cast<Wire>(key & 7)};
    switch (entry.wire) {
      case Wire::kVarint:
        entry.varint = TakeVarint(bytes);
        break;
      case Wire::kFixed64:
        entry.bytes = TakeBytes(bytes, 8);
        break;
      case Wire::kFixed32:
        entry.bytes = TakeBytes(bytes, 4);
        break;
      case Wire::kBytes:
        entry.bytes = TakeBytes(bytes, TakeVarint(bytes));
        break;
      default:
        Malformed();
    }
    entries_.push_back(std::move(entry));
  }
}

const Message::Entry* Message::Find(int number, Wire wire) const {
  const auto found = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& entry) {
    return entry.number == number && entry.wire == wire;
  });
  return found == entries_.rend() ? nullptr : &*found;
}

std::optional<std::uint64_t> Message::Unsigned(int number) const {
  const Entry* entry = Find(number, Wire::kVarint);
  return entry != nullptr ? std::optional(entry->varint) : std::nullopt;
}

std::optional<std::int64_t> Message::Signed(int number) const {
  const std::optional<std::uint64_t> zigzag = Unsigned(number);
  if (!zigzag) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>((*zigzag >> 1) ^ -(*zigzag & 1));
}

std::optional<double> Message::Double(int number) const {
  const Entry* entry = Find(number, Wire::kFixed64);
  if (entry == nullptr) {
    return std::nullopt;
  }
  double value = 0;
  std::memcpy(&value, entry->bytes.data(), sizeof value);
  return value;
}

std::optional<std::string> Message::Bytes(int number) const {
  const Entry* entry = Find(number, Wire::kBytes);
  return entry != nullptr ? std::optional(entry->bytes) : std::nullopt;
}

Message Message::Child(int number) const {
  const Entry* entry = Find(number, Wire::kBytes);
  return entry != nullptr ? Message(entry->bytes) : Message();
}

std::vector<Message> Message::Children(int number) const {
  std::vector<Message> children;
  for (const Entry& entry : entries_) {
    if (entry.number == number && entry.wire == Wire::kBytes) {
      children.emplace_back(entry.bytes);
    }
  }
  return children;
}

std::optional<std::uint64_t> Message::FirstPacked(int number) const {
  const Entry* entry = Find(number, Wire::kBytes);
  if (entry == nullptr) {
    return std::nullopt;
  }
  std::string_view bytes = entry->bytes;
  return TakeVarint(bytes);
}

// Fields stay in order of number, since readers look for a postscript's magic at its very end.
void Message::Insert(Entry entry) {
  const auto later = std::find_if(entries_.rbegin(), entries_.rend(),
                                  [&](const Entry& other) { return other.number <= entry.number; });
  entries_.insert(later.base(), std::move(entry));
}

void Message::Remove(int number) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.number == number; });
}

void Message::SetUnsigned(int number, std::uint64_t value) {
  Remove(number);
  Insert({.number = number, .wire = Wire::kVarint, .varint = value});
}

void Message::SetSigned(int number, std::int64_t value) {
  SetUnsigned(number, ZigZag(value));
}

void Message::SetDouble(int number, double value) {
  std::string bytes(sizeof value, '\0');
  std::memcpy(bytes.data(), &value, sizeof value);
  Remove(number);
  Insert({.number = number, .wire = Wire::kFixed64, .bytes = std::move(bytes)});
}

void Message::SetBytes(int number, std::string bytes) {
  Remove(number);
  Insert({.number = number, .wire = Wire::kBytes, .bytes = std::move(bytes)});
}

void Message::SetRepeatedBytes(int number, std::vector<std::string> elements) {
  Remove(number);
  for (std::string& bytes : elements) {
    Insert({.number = number, .wire = Wire::kBytes, .bytes = std::move(bytes)});
  }
}

void Message::SetChild(int number, const Message& child) {
  SetBytes(number, child.Serialize());
}

void Message::SetChildren(int number, const std::vector<Message>& children) {
  Remove(number);
  for (const Message& child : children) {
    Insert({.number = number, .wire = Wire::kBytes, .bytes = child.Serialize()});
  }
}

void Message::SetPacked(int number, const std::vector<std::uint64_t>& elements) {
  if (elements.empty()) {
    return Remove(number);
  }
  std::string bytes;
  for (const std::uint64_t element : elements) {
    AppendVarint(bytes, element);
  }
  SetBytes(number, std::move(bytes));
}

std::string Message::Serialize() const {
  std::string out;
  for (const Entry& entry : entries_) {
    AppendVarint(out, static_cast<std::uint64_t>(entry.number) << 3 |
                          static_cast<std::uint64_t>(entry.wire));
    if (entry.wire == Wire::kVarint) {
      AppendVarint(out, entry.varint);
    } else if (entry.wire == Wire::kBytes) {
      AppendVarint(out, entry.bytes.size());
    }
    out += entry.bytes;
  }
  return out;
}

}  // namespace skep::orc_format
