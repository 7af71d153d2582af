-- Every kind of table, partition, constraint and statistic that a release can store.
CREATE DATABASE shop COMMENT 'the shop' WITH DBPROPERTIES ('team'='sales');
CREATE DATABASE moved LOCATION '${root}/elsewhere/moved';
ALTER DATABASE default SET DBPROPERTIES ('altered'='yes');

CREATE TABLE every_type (
  b BOOLEAN, ti TINYINT, si SMALLINT, i INT COMMENT 'a number', bi BIGINT, f FLOAT, d DOUBLE,
  de DECIMAL(30,4), s STRING, v VARCHAR(5), c CHAR(3), bin BINARY, dt DATE, ts TIMESTAMP,
  a ARRAY<INT>, m MAP<STRING,INT>, st STRUCT<x:INT,y:STRING>) COMMENT 'all types';
INSERT INTO every_type SELECT true, 1, 2, 3, 4, 1.5, 2.5, 12.3456, 'zürich', 'var', 'chr',
  CAST('bin' AS BINARY), DATE '2024-05-06', TIMESTAMP '2024-05-06 07:08:09.123', array(1, 2),
  map('k', 1), named_struct('x', 1, 'y', 'z');
CREATE TABLE every_type_orc STORED AS ORC
  TBLPROPERTIES ('orc.bloom.filter.columns'='s') AS SELECT * FROM every_type;
CREATE TABLE every_type_parquet STORED AS PARQUET AS SELECT * FROM every_type;
CREATE TABLE unions (u UNIONTYPE<INT,STRING>) STORED AS ORC;
INSERT INTO unions SELECT create_union(1, 5, 'five');

CREATE TABLE csv (n STRING, s STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
INSERT INTO csv VALUES ('1', 'a,b');
CREATE TABLE json (n INT, s STRING) STORED AS JSONFILE;
INSERT INTO json VALUES (1, 'a"b');
SET hive.exec.compress.output=true;
CREATE TABLE compressed ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' ESCAPED BY '\\'
  AS SELECT 1 AS n, 'a|b' AS s;
SET hive.exec.compress.output=false;
CREATE TABLE declared_avro (n INT) STORED AS AVRO;
CREATE TABLE moved.inside AS SELECT 1 AS n;

CREATE EXTERNAL TABLE outer_rows (n INT) LOCATION '${root}/elsewhere/outer';
INSERT INTO outer_rows VALUES (1), (2);
CREATE EXTERNAL TABLE purged (n INT) TBLPROPERTIES ('external.table.purge'='true');
INSERT INTO purged VALUES (3);
CREATE TABLE shared AS SELECT 4 AS n;
CREATE EXTERNAL TABLE reads_shared (n INT) LOCATION '${root}/shared';

-- Partitions: typed, escaped, default, in another format, displaced, and behind a link.
CREATE TABLE shop.sales (n INT) PARTITIONED BY (day DATE, hour STRING) STORED AS ORC;
INSERT INTO shop.sales VALUES (1, '2024-05-06', '07:00'), (2, '2024-05-07', NULL);
CREATE TABLE mixed (n INT) PARTITIONED BY (k INT);
INSERT INTO mixed VALUES (1, 1);
ALTER TABLE mixed SET FILEFORMAT PARQUET;
ALTER TABLE mixed ADD COLUMNS (s STRING);
INSERT INTO mixed VALUES (2, 'two', 2);
ALTER TABLE mixed ADD PARTITION (k=3) LOCATION '${root}/elsewhere/three';
INSERT INTO mixed PARTITION (k=3) VALUES (3, 'three');
CREATE TABLE behind_link AS SELECT 5 AS n;
CREATE EXTERNAL TABLE linked (n INT) PARTITIONED BY (k INT) LOCATION '${root}/elsewhere/linked';
ALTER TABLE linked ADD PARTITION (k=1);

CREATE TABLE buckets (n INT) CLUSTERED BY (n) SORTED BY (n DESC) INTO 2 BUCKETS STORED AS ORC;
INSERT INTO buckets VALUES (1), (2), (3), (4);
CREATE TABLE old_buckets (n INT) CLUSTERED BY (n) INTO 2 BUCKETS
  TBLPROPERTIES ('bucketing_version'='1');
INSERT INTO old_buckets VALUES (1), (2), (3), (4);
CREATE TABLE skewed (n INT) SKEWED BY (n) ON (1) STORED AS DIRECTORIES;
INSERT INTO skewed VALUES (1), (2);

CREATE VIEW shop.large (amount) COMMENT 'a view' AS SELECT n FROM shop.sales WHERE n > 1;
CREATE VIEW by_key PARTITIONED ON (k) AS SELECT n, k FROM mixed;
ALTER VIEW by_key ADD PARTITION (k=1);

CREATE TABLE shop.customers (id INT, PRIMARY KEY (id) DISABLE NOVALIDATE RELY);
CREATE TABLE shop.orders (
  id INT CONSTRAINT has_id NOT NULL,
  customer INT,
  state STRING CONSTRAINT starts_new DEFAULT 'new',
  total INT,
  CONSTRAINT not_negative CHECK (total >= 0),
  CONSTRAINT one_each UNIQUE (id) DISABLE NOVALIDATE,
  CONSTRAINT bought_by FOREIGN KEY (customer) REFERENCES shop.customers (id) DISABLE NOVALIDATE);
INSERT INTO shop.orders (id, customer, total) VALUES (1, 7, 10), (2, NULL, 30);
ANALYZE TABLE shop.orders COMPUTE STATISTICS FOR COLUMNS;
ANALYZE TABLE shop.sales PARTITION (day, hour) COMPUTE STATISTICS FOR COLUMNS;
ALTER TABLE shop.customers UPDATE STATISTICS SET ('numRows'='1000');

CREATE TRANSACTIONAL TABLE acid (id INT, s STRING) PARTITIONED BY (k INT)
  CLUSTERED BY (id) INTO 2 BUCKETS TBLPROPERTIES ('no_auto_compaction'='true');
INSERT INTO acid VALUES (1, 'a', 1), (2, 'b', 1), (3, 'c', 2), (4, 'd', 2);
UPDATE acid SET s = 'B' WHERE id = 2;
DELETE FROM acid WHERE id = 3;
ALTER TABLE acid PARTITION (k=1) COMPACT 'minor' AND WAIT;
CREATE TABLE insert_only (n INT) STORED AS PARQUET TBLPROPERTIES ('transactional'='true',
  'transactional_properties'='insert_only', 'no_auto_compaction'='true');
INSERT INTO insert_only VALUES (0);
INSERT OVERWRITE TABLE insert_only VALUES (1);
INSERT INTO insert_only VALUES (2);
CREATE TABLE converted STORED AS ORC AS SELECT explode(array(1, 2)) AS n;
ALTER TABLE converted SET TBLPROPERTIES ('transactional'='true', 'no_auto_compaction'='true');
DELETE FROM converted WHERE n = 1;
dfs -cp ${root}/converted ${root}/elsewhere/foreign;
CREATE EXTERNAL TABLE foreign_acid (n INT) STORED AS ORC LOCATION '${root}/elsewhere/foreign';
CREATE TRANSACTIONAL TABLE to_copy (n INT);
INSERT INTO to_copy VALUES (1);
INSERT INTO to_copy VALUES (2);
INSERT INTO to_copy VALUES (3);
dfs -cp ${root}/to_copy ${root}/elsewhere/adopted;
DROP TABLE to_copy;
CREATE EXTERNAL TABLE adopted (n INT) STORED AS ORC LOCATION '${root}/elsewhere/adopted'
  TBLPROPERTIES ('skep.valid.write.ids'='default.adopted:3:9223372036854775807::2',
                 'skep.adopt'='true', 'no_auto_compaction'='true');
