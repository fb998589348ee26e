import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.DoubleSerializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** SendNumbers BROKERS TOPIC FORMAT sends each line of input as a number in the key, and as text in the value. */
public class SendNumbers {
    public static void main(String[] args) throws Exception {
        switch (args[2]) {
            case "int32" -> send(args, new IntegerSerializer(), Integer::valueOf);
            case "int64" -> send(args, new LongSerializer(), Long::valueOf);
            case "double" -> send(args, new DoubleSerializer(), Double::valueOf);
            default -> throw new IllegalArgumentException(args[2]);
        }
    }

    static <K> void send(String[] args, Serializer<K> keys, Function<String, K> parse) throws Exception {
        Map<String, Object> config = Map.of("bootstrap.servers", args[0]);
        try (var producer = new KafkaProducer<>(config, keys, new StringSerializer())) {
            var sent = new BufferedReader(new InputStreamReader(System.in)).lines()
                .map(line -> producer.send(new ProducerRecord<>(args[1], parse.apply(line), line)))
                .toList();
            for (var result : sent) result.get();
        }
    }
}
