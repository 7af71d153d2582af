#include "fs/piece_window.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace skep {

std::size_t FetchedBytes::CopyTo(std::int64_t offset, std::span<char> buffer) const {
  return std::string_view(bytes.get(), range.length)
      .copy(buffer.data(), buffer.size(), offset - range.offset);
}

PieceWindow::PieceWindow(std::vector<Piece> pieces)
    : pieces_(std::move(pieces)),
      fetched_(pieces_.size()),
      given_up_(pieces_.size()),
      order_(OrderOfNeed(pieces_)) {}

std::optional<std::size_t> PieceWindow::NextToStart() {
  for (; started_ < order_.size(); ++started_) {
    if (const std::size_t piece = order_[started_]; !fetched_[piece] && !given_up_[piece]) {
      return piece;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> PieceWindow::Find(std::int64_t offset) const {
  const auto end_of = [](const Piece& piece) { return piece.range.end(); };
  const std::size_t piece = std::ranges::upper_bound(pieces_, offset, {}, end_of) - pieces_.begin();
  const bool covers = piece < pieces_.size() && pieces_[piece].range.offset <= offset;
  return covers && !given_up_[piece] ? std::optional(piece) : std::nullopt;
}

const std::shared_ptr<FetchedBytes>& PieceWindow::Start(std::size_t piece,
                                                        std::atomic<std::int64_t>& total) {
  fetched_[piece] = std::make_shared<FetchedBytes>(range(piece), total);
  held_bytes_ += range(piece).length;
  return fetched_[piece];
}

void PieceWindow::GiveUp(std::size_t piece) {
  given_up_[piece] = true;
  if (std::exchange(fetched_[piece], nullptr)) {
    held_bytes_ -= range(piece).length;
  }
}

void PieceWindow::Reach(std::size_t piece) {
  while (passed_ < order_.size() &&
         pieces_[order_[passed_]].last_step < pieces_[piece].first_step) {
    GiveUp(order_[passed_++]);
  }
  for (; pieces_[piece].share_before > 0 && !given_up_[piece - 1]; --piece) {
    GiveUp(piece - 1);
  }
}

}  // namespace skep
