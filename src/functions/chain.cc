#include "functions/chain.h"

#include "functions/kernel.h"

namespace skep {

BoundFunction Chain(BoundFunction first, const BoundFunction& second) {
  first.kernel = [inner = first.kernel, outer = second.kernel, between = first.result](
                     Columns arguments, std::size_t rows, ColumnWriter& out) {
    ColumnBuffer buffer(between, rows);
    inner(arguments, rows, buffer);
    const ColumnView view = buffer.View();
    outer({&view, 1}, rows, out);
  };
  first.result = second.result;
  return first;
}

}  // namespace skep
