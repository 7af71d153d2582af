import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.RowResolver;
import org.apache.hadoop.hive.ql.parse.TypeCheckCtx;
import org.apache.hadoop.hive.ql.parse.TypeCheckProcFactory;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.FetchFormatter;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.lazy.LazyUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BinaryObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** The shell that tests/differential asks. It adds result types, and goes on past a failed row. */
public final class Judge extends HiveShell {
  private static final String BETWEEN_CELLS = "\u0100"; // Every other character is one byte.

  /** Cells as `hive -e` prints them, but byte for byte and safely apart. */
  public static final class Cells implements FetchFormatter<String> {
    @Override
    public void initialize(Configuration conf, Properties properties) {}

    @Override
    public String convert(Object row, ObjectInspector inspector) throws IOException {
      StructObjectInspector struct = (StructObjectInspector) inspector;
      List<String> cells = new ArrayList<>();
      for (StructField field : struct.getAllStructFieldRefs()) {
        byte[] bytes = print(struct.getStructFieldData(row, field), field.getFieldObjectInspector());
        cells.add(new String(bytes, StandardCharsets.ISO_8859_1));
      }
      return String.join(BETWEEN_CELLS, cells);
    }

    @Override
    public void close() {}

    private static byte[] print(Object value, ObjectInspector inspector) throws IOException {
      if (value == null || !(inspector instanceof PrimitiveObjectInspector)) {
        return SerDeUtils.getJSONString(value, inspector, "NULL").getBytes(StandardCharsets.UTF_8);
      }
      if (inspector instanceof BinaryObjectInspector) {
        return ((BinaryObjectInspector) inspector).getPrimitiveJavaObject(value);
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      LazyUtils.writePrimitiveUTF8(
          bytes, value, (PrimitiveObjectInspector) inspector, false, (byte) 0, null);
      return bytes.toByteArray();
    }
  }

  public static void main(String[] arguments) throws Exception {
    serve(Judge::new);
  }

  private Judge() throws Exception {
    conf.set(SerDeUtils.LIST_SINK_OUTPUT_FORMATTER, Cells.class.getName());
  }

  @Override
  void perform(Request request, Reply reply) throws Exception {
    if (request.action.equals("screen")) {
      screen(request, reply);
    } else if (request.action.equals("select")) {
      select(request.sql, reply);
    } else {
      super.perform(request, reply);
    }
  }

  /** Answers with whether the optimizer ran, the types, how many rows failed, and the others. */
  private void select(String sql, Reply reply) throws Exception {
    IDriver driver = DriverFactory.newDriver(conf);
    try {
      if (!Release.run(driver, sql, reply)) {
        return;
      }
      List<String> types = new ArrayList<>();
      for (FieldSchema field : driver.getSchema().getFieldSchemas()) {
        types.add(field.getType());
      }
      reply.rows.add(String.valueOf(driver.getContext().isCboSucceeded()));
      reply.rows.add(String.join(BETWEEN_CELLS, types));
      List<String> rows = new ArrayList<>();
      reply.rows.add(String.valueOf(fetch(driver, rows)));
      reply.rows.addAll(rows);
    } finally {
      driver.close();
      driver.destroy();
    }
  }

  /** A query with no job computes each row as it is fetched. Returns how many of them failed. */
  private static int fetch(IDriver driver, List<String> rows) throws IOException {
    final int mostFailures = 2000;
    int failures = 0;
    List<String> next = new ArrayList<>();
    driver.setMaxRows(1);
    for (boolean more = true; more && failures < mostFailures; next.clear()) {
      try {
        more = driver.getResults(next);
        rows.addAll(next);
      } catch (IOException | RuntimeException | AssertionError | StackOverflowError failure) {
        ++failures;
      }
    }
    return failures;
  }

  /** Runs Hive's type check alone, a hundred times faster than a query. "" is for no objection. */
  private void screen(Request request, Reply reply) throws Exception {
    RowResolver columns = new RowResolver();
    for (FieldSchema column : Hive.get(conf).getTable(request.table).getCols()) {
      String name = column.getName();
      columns.put(
          request.table,
          name,
          new ColumnInfo(
              name, TypeInfoUtils.getTypeInfoFromTypeString(column.getType()), request.table, false));
    }
    for (String expression : request.expressions) {
      try {
        check(new ParseDriver().parseExpression(expression), columns);
        reply.rows.add("");
      } catch (Exception | AssertionError failure) {
        reply.rows.add(failure.toString());
      }
    }
  }

  private static void check(ASTNode call, RowResolver columns) throws Exception {
    boolean distinct = call.getType() == HiveParser.TOK_FUNCTIONDI;
    boolean named = distinct || call.getType() == HiveParser.TOK_FUNCTION;
    FunctionInfo function =
        named ? FunctionRegistry.getFunctionInfo(call.getChild(0).getText()) : null;
    if (function == null || function.isGenericUDF()) {
      if (call.getType() != HiveParser.TOK_FUNCTIONSTAR) {
        typeOf(call, columns);
      }
      return;
    }
    ArrayList<ObjectInspector> arguments = new ArrayList<>();
    boolean windowed = false;
    for (int i = 1; i < call.getChildCount(); ++i) {
      ASTNode child = (ASTNode) call.getChild(i);
      if (child.getType() == HiveParser.TOK_WINDOWSPEC) {
        windowed = true;
      } else {
        arguments.add(typeOf(child, columns));
      }
    }
    ObjectInspector[] types = arguments.toArray(new ObjectInspector[0]);
    if (function.isGenericUDTF()) {
      function.getGenericUDTF().initialize(types);
    } else if (!windowed || !arguments.isEmpty()) {
      FunctionRegistry.getGenericUDAFEvaluator(call.getChild(0).getText(), arguments, distinct, false)
          .init(GenericUDAFEvaluator.Mode.COMPLETE, types);
    }
  }

  private static ObjectInspector typeOf(ASTNode node, RowResolver columns) throws Exception {
    TypeCheckCtx context = new TypeCheckCtx(columns);
    ExprNodeDesc checked = TypeCheckProcFactory.genExprNode(node, context).get(node);
    if (checked == null) {
      throw new IllegalArgumentException(context.getError());
    }
    return checked.getWritableObjectInspector();
  }
}
