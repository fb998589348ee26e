import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Builds a real producer from each input line of name=value pairs, and prints "refused", or
 * whether it is idempotent and its delivery timeout. The argument is bootstrap.servers.
 */
public class Verdicts {
    public static void main(String[] args) throws Exception {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Map<String, Object> settings = new HashMap<>();
            settings.put("bootstrap.servers", args[0]);
            // These only make a producer quick to open and close.
            settings.put("metric.reporters", "");
            settings.put("retry.backoff.ms", "1");
            settings.put("reconnect.backoff.ms", "1");
            for (String pair : line.trim().split(" +")) {
                if (!pair.isEmpty()) {
                    settings.put(pair.split("=")[0], pair.split("=")[1]);
                }
            }
            System.out.println(verdict(settings));
        }
    }

    static String verdict(Map<String, Object> settings) throws Exception {
        KafkaProducer<byte[], byte[]> producer;
        try {
            producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        } catch (RuntimeException e) {
            if (e instanceof ConfigException || e.getCause() instanceof ConfigException) {
                return "refused";
            }
            throw e;
        }
        try {
            // The producer shows what it settled on only in its private fields.
            boolean idempotent = field(producer, "transactionManager") != null;
            Object accumulator = field(producer, "accumulator");
            return "idempotent=" + idempotent + " delivery=" + field(accumulator, "deliveryTimeoutMs");
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    static Object field(Object owner, String name) throws Exception {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
