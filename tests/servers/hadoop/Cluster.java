import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.util.Scanner;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.http.server.HttpFSServerWebServer;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.ProxyUsers;

/**
 * Two NameNodes, a DataNode and HttpFS, set up by the site files on the class path. Prints their web ports, then makes
 * active the NameNode whose number comes on each line of input.
 */
public class Cluster {
  public static void main(String[] arguments) throws Exception {
    Configuration settings = new HdfsConfiguration();
    UserGroupInformation.setConfiguration(settings);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(settings, new File("data"))
            .nnTopology(MiniDFSNNTopology.simpleHATopology())
            .numDataNodes(1)
            .build();
    cluster.transitionToActive(0);
    cluster.waitActive(0);
    cluster.getFileSystem(0).setPermission(new Path("/"), new FsPermission("777"));

    Configuration client = new Configuration(settings);
    HATestUtil.setFailoverConfigurations(cluster, client);
    System.out.printf(
        "ports %d %d %d %d%n",
        cluster.getNameNode(0).getHttpAddress().getPort(),
        cluster.getNameNode(1).getHttpAddress().getPort(),
        cluster.getDataNodes().get(0).getInfoPort(),
        startHttpFs(client));

    for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
      int active = input.nextInt();
      cluster.transitionToStandby(1 - active);
      cluster.transitionToActive(active);
      cluster.triggerHeartbeats();
      cluster.triggerBlockReports();
      System.out.println("active " + active);
    }
    System.exit(0);
  }

  static int startHttpFs(Configuration client) throws Exception {
    new File("client").mkdir();
    try (OutputStream file = new FileOutputStream("client/hdfs-site.xml")) {
      client.writeXml(file);
    }
    Constructor<HttpFSServerWebServer> create =
        HttpFSServerWebServer.class.getDeclaredConstructor(Configuration.class, Configuration.class);
    create.setAccessible(true);
    HttpFSServerWebServer server = create.newInstance(new Configuration(), new Configuration(false));
    server.start();
    // HttpFS has just replaced the rules of the whole JVM with its own.
    ProxyUsers.refreshSuperUserGroupsConfiguration(client);
    return server.getUrl().getPort();
  }
}
