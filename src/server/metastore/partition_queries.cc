// Calls that find and describe partitions.
//
// get_partitions_by_expr is left unknown on purpose. Its condition is a Java object, and Hive, told
// that the call is missing, chooses among the names itself.

#include <algorithm>

#include "base/strings.h"
#include "base/transformed.h"
#include "layout/partition_name.h"
#include "metastore/thrift/descriptions.h"
#include "server/metastore/filter.h"
#include "server/metastore/methods.h"
#include "server/metastore/partition_lookup.h"

namespace skep::hms {
namespace {

// An empty value, or none, stands for any.
std::vector<Partition> PartitionsWithValues(MetastoreCall& call, const Table& table,
                                            const Strings& values) {
  if (values.size() > table.partition_columns.size()) {
    PartitionNameOf(table, values);  // Throws.
  }
  const std::span<const Field> columns = table.partition_columns;
  const std::span<const std::string> leading(values.begin(), std::ranges::find(values, ""));
  std::vector<Partition> partitions =
      leading.empty()
          ? call.catalog().ListPartitions(table)
          : call.catalog().PartitionsUnder(table, FormatPartitionName(columns, leading));
  std::erase_if(partitions, [&](const Partition& partition) {
    const Strings texts = PartitionTexts(partition.name);
    for (std::size_t i = leading.size(); i < values.size(); ++i) {
      if (!values[i].empty() && values[i] != texts[i]) {
        const Value wanted = PartitionValue(values[i], columns[i].type);
        if (wanted.is_null() || wanted != PartitionValue(texts[i], columns[i].type)) {
          return true;
        }
      }
    }
    return false;
  });
  return partitions;
}

std::vector<TPartition> GetByValues(MetastoreCall& call, Text database, Text name,
                                    const Strings& values, Limit limit) {
  const Table table = call.GetTable(database, name);
  return DescribePartitions(table, Limited(PartitionsWithValues(call, table, values), limit));
}

Strings GetNamesByValues(MetastoreCall& call, Text database, Text name, const Strings& values,
                         Limit limit) {
  const Table table = call.GetTable(database, name);
  Strings names = Transformed(PartitionsWithValues(call, table, values), [&](const Partition& one) {
    return FormatPartitionName(table.partition_columns, PartitionTexts(one.name));
  });
  std::ranges::sort(names);
  return Limited(std::move(names), limit);
}

std::vector<Partition> FilteredPartitions(MetastoreCall& call, const Table& table, Text text) {
  const Filter filter = ParseFilter(text);
  std::vector<Partition> partitions = call.catalog().ListPartitions(table, RangeOf(filter, table));
  std::erase_if(partitions,
                [&](const Partition& one) { return !SelectsPartition(filter, table, one.name); });
  return partitions;
}

std::vector<TPartition> GetByFilter(MetastoreCall& call, Text database, Text name, Text filter,
                                    Limit limit) {
  const Table table = call.GetTable(database, name);
  return DescribePartitions(table, Limited(FilteredPartitions(call, table, filter), limit));
}

std::vector<TPartition> GetByNames(MetastoreCall& call, Text database, Text name,
                                   const Strings& names) {
  const Table table = call.GetTable(database, name);
  return DescribePartitions(table, FindNamedPartitions(call, table, names));
}

TPartition GetOneByValues(MetastoreCall& call, Text database, Text name, const Strings& values) {
  const Table table = call.GetTable(database, name);
  return DescribePartitions(table,
                            {GetNamedPartition(call, table, PartitionNameOf(table, values))})[0];
}

}  // namespace

void AddPartitionQueries(Methods& methods) {
  using ByValues = const TPartitionsByValuesRequest&;
  methods.Add("get_partition get_partition_with_auth", GetOneByValues);
  methods.Add("get_partition_req", [](MetastoreCall& call, ByValues request) {
    return Wrap(GetOneByValues(call, request.dbName, request.tblName, request.partVals));
  });
  methods.Add(
      "get_partition_by_name", [](MetastoreCall& call, Text database, Text name, Text partition) {
        const Table table = call.GetTable(database, name);
        return DescribePartitions(table, {GetNamedPartition(call, table, partition)}).front();
      });

  methods.Add("get_partitions get_partitions_with_auth",
              [](MetastoreCall& call, Text database, Text name, Limit limit) {
                return GetByValues(call, database, name, {}, limit);
              });
  methods.Add("get_partitions_req", [](MetastoreCall& call, const TPartitionsRequest& request) {
    return Wrap(GetByValues(call, request.dbName, request.tblName, {}, request.maxParts));
  });
  methods.Add("get_partitions_ps get_partitions_ps_with_auth", GetByValues);
  methods.Add("get_partitions_ps_with_auth_req", [](MetastoreCall& call, ByValues request) {
    return Wrap(request.__isset.partNames
                    ? GetByNames(call, request.dbName, request.tblName, request.partNames)
                    : GetByValues(call, request.dbName, request.tblName, request.partVals,
                                  request.maxParts));
  });
  methods.Add("get_partitions_by_names", GetByNames);
  methods.Add("get_partitions_by_names_req",
              [](MetastoreCall& call, const TPartitionsByNamesRequest& request) {
                return Wrap(GetByNames(call, request.db_name, request.tbl_name, request.names));
              });
  methods.Add("get_partitions_by_filter", GetByFilter);
  methods.Add("get_partitions_by_filter_req", [](MetastoreCall& call,
                                                 const TPartitionsByFilterRequest& request) {
    return GetByFilter(call, request.dbName, request.tblName, request.filter, request.maxParts);
  });
  methods.Add("get_num_partitions_by_filter",
              [](MetastoreCall& call, Text database, Text name, Text filter) {
                const Table table = call.GetTable(database, name);
                return static_cast<std::int32_t>(FilteredPartitions(call, table, filter).size());
              });

  methods.Add("get_partition_names",
              [](MetastoreCall& call, Text database, Text name, Limit limit) {
                return GetNamesByValues(call, database, name, {}, limit);
              });
  methods.Add(
      "fetch_partition_names_req", [](MetastoreCall& call, const TPartitionsRequest& request) {
        return GetNamesByValues(call, request.dbName, request.tblName, {}, request.maxParts);
      });
  methods.Add("get_partition_names_ps", GetNamesByValues);
  methods.Add("get_partition_names_ps_req", [](MetastoreCall& call, ByValues request) {
    return Wrap(GetNamesByValues(call, request.dbName, request.tblName, request.partVals,
                                 request.maxParts));
  });

  methods.Add("partition_name_to_vals", [](MetastoreCall&, Text name) {
    return name.empty() ? Strings() : PartitionTexts(name);
  });
  methods.Add("partition_name_to_spec", [](MetastoreCall&, Text name) {
    TProperties spec;
    for (const std::string& part : name.empty() ? Strings() : Split(name, '/')) {
      spec[UnescapePathName(part.substr(0, part.find('=')))] = PartitionTexts(part).at(0);
    }
    return spec;
  });
  // Every character can be escaped.
  methods.Add("partition_name_has_valid_characters", [](MetastoreCall&) { return true; });
}

}  // namespace skep::hms
