// Which of one reader's pieces are still to be fetched, which are held, and which it has passed.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "fs/pieces.h"

namespace skep {

// Counts bytes in a total for as long as it lives.
class Charge {
 public:
  Charge(std::atomic<std::int64_t>& total, std::int64_t bytes) : total_(total), bytes_(bytes) {
    total_ += bytes_;
  }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { total_ -= bytes_; }

 private:
  std::atomic<std::int64_t>& total_;
  const std::int64_t bytes_;
};

// The answer to one request, from when it is decided on.
struct FetchedBytes {
  FetchedBytes(ByteRange wanted, std::atomic<std::int64_t>& total)
      : range(wanted), charge(total, wanted.length) {}

  // Returns how much of the buffer it filled. `offset` must lie in the range.
  std::size_t CopyTo(std::int64_t offset, std::span<char> buffer) const;

  const ByteRange range;
  const Charge charge;
  std::unique_ptr<char[]> bytes;
  std::exception_ptr failure;
  bool is_done = false;
  bool was_read = false;
};

// Does no I/O, and no locking.
class PieceWindow {
 public:
  PieceWindow() = default;
  explicit PieceWindow(std::vector<Piece> pieces);

  // The first that will be needed of those that are neither started nor given up.
  std::optional<std::size_t> NextToStart();
  // The one that covers an offset, unless it has been given up.
  std::optional<std::size_t> Find(std::int64_t offset) const;

  ByteRange range(std::size_t piece) const { return pieces_[piece].range; }
  // Null unless it has been started.
  const std::shared_ptr<FetchedBytes>& fetched(std::size_t piece) const { return fetched_[piece]; }
  std::int64_t held_bytes() const { return held_bytes_; }

  const std::shared_ptr<FetchedBytes>& Start(std::size_t piece, std::atomic<std::int64_t>& total);
  void GiveUp(std::size_t piece);
  // A read begins in this piece. Gives up earlier steps, and earlier parts of its range.
  void Reach(std::size_t piece);

 private:
  std::vector<Piece> pieces_;
  std::vector<std::shared_ptr<FetchedBytes>> fetched_;
  std::vector<bool> given_up_;
  std::vector<std::size_t> order_;
  std::size_t started_ = 0;  // These two count along `order_`.
  std::size_t passed_ = 0;
  std::int64_t held_bytes_ = 0;
};

}  // namespace skep
