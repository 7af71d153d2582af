import com.google.gson.Gson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.mapred.JobConf;
import org.apache.orc.OrcConf;

/** Prints, as JSON, each setting's owner, name and default. The default may be null. */
public final class ListSettings {
  private static final List<String[]> SETTINGS = new ArrayList<>();

  public static void main(String[] arguments) {
    for (HiveConf.ConfVars setting : HiveConf.ConfVars.values()) {
      add("hive", setting.varname, setting.getDefaultValue());
    }
    for (MetastoreConf.ConfVars setting : MetastoreConf.ConfVars.values()) {
      add("hive", setting.getVarname(), setting.getDefaultVal());
      add("hive", setting.getHiveName(), setting.getDefaultVal());
    }
    for (OrcConf setting : OrcConf.values()) {
      add("hive", setting.getAttribute(), setting.getDefaultValue());
      add("hive", setting.getHiveConfName(), setting.getDefaultValue());
    }
    Configuration hadoop = new JobConf();
    for (Map.Entry<String, String> setting : hadoop) {
      add("hadoop", setting.getKey(), setting.getValue());
    }
    System.out.println(new Gson().toJson(SETTINGS));
  }

  private static void add(String owner, String name, Object value) {
    if (name != null) {
      SETTINGS.add(new String[] {owner, name, value == null ? null : value.toString()});
    }
  }
}
