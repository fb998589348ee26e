import java.io.ByteArrayInputStream;
import org.apache.kafka.common.utils.internals.Exit;
import org.apache.kafka.tools.ConsoleProducer;

/**
 * ConsoleProducers KRB5_CONF TOKEN_URL [BROKERS TOPIC PROPERTIES]... runs Kafka's console producer
 * once for each file, in one JVM. Each run sends the line "java".
 */
public class ConsoleProducers {
    public static void main(String[] args) {
        System.setProperty("java.security.krb5.conf", args[0]);
        System.setProperty("org.apache.kafka.sasl.oauthbearer.allowed.urls", args[1]);
        for (int i = 2; i < args.length; i += 3) {
            String topic = args[i + 1];
            Exit.setExitProcedure((status, message) -> {
                if (status != 0) {
                    throw new IllegalStateException("could not write to " + topic);
                }
            });
            System.setIn(new ByteArrayInputStream("java\n".getBytes()));
            ConsoleProducer.main(new String[] {
                "--bootstrap-server", args[i], "--topic", topic, "--command-config", args[i + 2],
                "--sync", "--command-property", "linger.ms=0"});
        }
    }
}
