#include "format/orc/file_shape.h"

#include <algorithm>

#include "format/orc/iceberg_attributes.h"
#include "format/orc/library.h"

namespace skep::orc_format {

namespace {

// With the names by which the table knows them.
std::vector<Field> ColumnsToMatch(const Tail& tail, const FileSchema& schema,
                                  const std::string& path) {
  return schema.ids ? NamedByIds(StoredFieldsOf(tail), schema.columns, *schema.ids, path)
                    : ColumnsOf(tail);
}

}  // namespace

FileShape::FileShape(const Tail& tail, const ReadOptions& options, const ReadChoices& choices,
                     const std::string& path)
    : types_(tail.footer().types()),
      reader_(OpenWithLibrary(nullptr, tail)),
      plan_(root(), ColumnsToMatch(tail, options.schema, path), options, choices, path) {
  if (!plan_.included().empty()) {
    batch_maker_ = reader_->createRowReader(LibraryOptions());
    selected_ = batch_maker_->getSelectedColumns();
    batch_maker_->getSelectedType().getMaximumColumnId();  // Both are computed on first use.
  }
}

bool FileShape::Fits(const Tail& tail) const {
  const auto is_same = [](const proto::Footer::Type& ours, const proto::Footer::Type& theirs) {
    return ours.kind() == theirs.kind() && ours.maximum_length() == theirs.maximum_length() &&
           ours.precision() == theirs.precision() && ours.scale() == theirs.scale() &&
           IcebergIdOf(ours) == IcebergIdOf(theirs) &&
           std::ranges::equal(ours.subtypes(), theirs.subtypes()) &&
           std::ranges::equal(ours.field_names(), theirs.field_names());
  };
  return std::ranges::equal(types_, tail.footer().types(), is_same);
}

orc::RowReaderOptions FileShape::LibraryOptions() const {
  orc::RowReaderOptions options;
  options.includeTypes(plan_.included())
      .setUseTightNumericVector(true)
      .setEnableLazyDecoding(true)
      .throwOnHive11DecimalOverflow(false)
      .forcedScaleOnHive11Decimal(plan_.unsized_decimal_scale().value_or(0));
  return options;
}

std::unique_ptr<orc::ColumnVectorBatch> FileShape::MakeBatch(std::size_t rows) const {
  return batch_maker_->createRowBatch(rows);
}

}  // namespace skep::orc_format
