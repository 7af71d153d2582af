// Just enough of Protocol Buffers' wire format to write an ORC file's metadata, and to read the
// parts that the library does not show.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace skep::orc_format {

// ORC's run-length encoding spells integers in these ways too.
void AppendVarint(std::string& out, std::uint64_t value);
inline std::uint64_t ZigZag(std::int64_t value) {
  return static_cast<std::uint64_t>((value << 1) ^ (value >> 63));
}

// The bytes of a message from the first entry of a repeated field to its last, which are not
// parsed. Throws std::runtime_error if the message is malformed, or has a field of fixed width.
std::string_view SpanOfField(std::string_view message, int number);

// A message's fields in wire order. Those that nobody asks for are carried along unchanged.
class Message {
 public:
  Message() = default;
  // Throws std::runtime_error if the bytes are malformed.
  explicit Message(std::string_view bytes);

  std::optional<std::uint64_t> Unsigned(int number) const;
  std::optional<std::int64_t> Signed(int number) const;  // sint32 and sint64
  std::optional<double> Double(int number) const;
  std::optional<std::string> Bytes(int number) const;
  // Empty if the field is absent.
  Message Child(int number) const;
  std::vector<Message> Children(int number) const;
  // The first element of a packed list of unsigned numbers.
  std::optional<std::uint64_t> FirstPacked(int number) const;

  // Each replaces whatever the field held.
  void SetUnsigned(int number, std::uint64_t value);
  void SetSigned(int number, std::int64_t value);
  void SetDouble(int number, double value);
  void SetBytes(int number, std::string bytes);
  void SetRepeatedBytes(int number, std::vector<std::string> elements);
  void SetChild(int number, const Message& child);
  void SetChildren(int number, const std::vector<Message>& children);
  void SetPacked(int number, const std::vector<std::uint64_t>& elements);
  void Remove(int number);

  std::string Serialize() const;

 private:
  enum class Wire { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

  struct Entry {
    int number;
    Wire wire;
    std::uint64_t varint;
    std::string bytes;  // For the other wire types.
  };

  const Entry* Find(int number, Wire wire) const;
  void Insert(Entry entry);

  std::vector<Entry> entries_;
};

}  // namespace skep::orc_format
