import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** SendKeys BROKERS TOPIC sends a record for each line of input, which is its key in hex. */
public class SendKeys {
    public static void main(String[] args) throws Exception {
        Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
        var bytes = new ByteArraySerializer();
        try (var producer = new KafkaProducer<>(config, bytes, bytes)) {
            var sent = new BufferedReader(new InputStreamReader(System.in)).lines()
                .map(key -> producer.send(new ProducerRecord<>(args[1], HexFormat.of().parseHex(key), new byte[0])))
                .toList();
            for (var result : sent) result.get();
        }
    }
}
