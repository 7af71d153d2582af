"""Answers each request on standard input, a line of JSON, with one on standard output.

It runs under the Python of .env-peers. Its argument is a JSON object of Spark's settings.
"""

import json
import os
import sys

from pyspark.sql import SparkSession
from spark_iceberg import JavaTable

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # The JVM prints there too.
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
    .config(map=json.loads(sys.argv[1]))
    .enableHiveSupport()
    .getOrCreate()
)


def answer(request):
    if "sql" in request:
        return [list(row) for row in spark.sql(request["sql"]).collect()]
    method = getattr(JavaTable(spark, request["location"]), request["method"])
    return method(*request["arguments"]) or []


for line in sys.stdin:
    try:
        reply = {"rows": answer(json.loads(line))}
    except Exception as error:
        reply = {"error": str(error)}
    print(json.dumps(reply, default=str), file=replies, flush=True)
spark.stop()
