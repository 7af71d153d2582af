<?xml version="1.0" encoding="UTF-8"?>
<!-- ${skep.home} is the scratch folder. Settings that decide results keep Hive's defaults. -->
<configuration>
  <!-- Everything lies in one process and one folder. -->
  <property><name>fs.file.impl</name><value>QuickLocalFileSystem</value></property>
  <property><name>hadoop.tmp.dir</name><value>${skep.home}/tmp</value></property>
  <property><name>mapreduce.jobtracker.staging.root.dir</name><value>${skep.home}/tmp/staging</value></property>
  <property><name>hive.exec.scratchdir</name><value>${skep.home}/tmp/scratch</value></property>
  <property><name>hive.metastore.warehouse.dir</name><value>${skep.home}/warehouse</value></property>
  <property><name>javax.jdo.option.ConnectionURL</name><value>jdbc:derby:memory:metastore;create=true</value></property>
  <property><name>datanucleus.schema.autoCreateAll</name><value>true</value></property>
  <property><name>hive.metastore.schema.verification</name><value>false</value></property>
  <property><name>hive.execution.engine</name><value>mr</value></property>
  <property><name>mapreduce.framework.name</name><value>local</value></property>
  <property><name>hive.exec.submit.local.task.via.child</name><value>false</value></property>

  <!-- Transactions. UPDATE and MERGE of a partitioned table need the nonstrict mode. -->
  <property><name>hive.support.concurrency</name><value>true</value></property>
  <property><name>hive.txn.manager</name><value>org.apache.hadoop.hive.ql.lockmgr.DbTxnManager</value></property>
  <property><name>hive.exec.dynamic.partition.mode</name><value>nonstrict</value></property>

  <!-- Most tests put files into tables behind Hive's back, so answers must come from the files.
       Tests that go through a metastore restore the defaults, with the `url` fixture. -->
  <property><name>hive.compute.query.using.stats</name><value>false</value></property>
  <property><name>hive.query.results.cache.enabled</name><value>false</value></property>

  <!-- Speed -->
  <property><name>hive.exec.counters.pull.interval</name><value>10</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>10</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>10</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>8</value></property>
  <property><name>hive.stats.column.autogather</name><value>false</value></property>
  <property><name>hive.auto.convert.join</name><value>false</value></property>
  <property><name>hive.materializedview.rewriting</name><value>false</value></property>
</configuration>
