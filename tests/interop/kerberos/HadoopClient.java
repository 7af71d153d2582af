import java.io.InputStream;
import java.util.Scanner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.TException;

/**
 * Java's clients, set up by the site files on the class path. Prints a line for each argument.
 *
 * <p>An argument is a file's URL, for its first line. Or it is settings with spaces between them,
 * for the databases of the metastore that they lead to, or "refused".
 */
public class HadoopClient {
  public static void main(String[] arguments) throws Exception {
    for (String argument : arguments) {
      Configuration conf = MetastoreConf.newMetastoreConf();
      System.out.println(argument.contains("=") ? databases(conf, argument) : read(conf, argument));
    }
    Runtime.getRuntime().halt(0);
  }

  private static String databases(Configuration conf, String settings) {
    conf.set("hive.metastore.connect.retries", "1");
    conf.set("hive.metastore.client.connect.retry.delay", "0s");
    for (String setting : settings.split(" ")) {
      conf.set(setting.split("=")[0], setting.split("=")[1]);
    }
    try (HiveMetaStoreClient client = new HiveMetaStoreClient(conf)) {
      return String.join(" ", client.getAllDatabases());
    } catch (TException failure) {
      failure.printStackTrace();
      return "refused";
    }
  }

  private static String read(Configuration conf, String url) throws Exception {
    Path path = new Path(url);
    try (InputStream file = path.getFileSystem(conf).open(path)) {
      return new Scanner(file, "UTF-8").nextLine();
    }
  }
}
