import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Dump BROKERS TOPIC prints a whole topic as kcat does with -f '%p %o %T %K %S\n%h\n%k%s'. */
public class Dump {
    public static void main(String[] args) throws Exception {
        Map<String, Object> config = Map.of("bootstrap.servers", args[0], "fetch.max.wait.ms", 10);
        var bytes = new ByteArrayDeserializer();
        try (var consumer = new KafkaConsumer<>(config, bytes, bytes);
             var out = new PrintStream(new BufferedOutputStream(System.out), false, StandardCharsets.UTF_8)) {
            var partitions = consumer.partitionsFor(args[1]).stream()
                .map(p -> new TopicPartition(p.topic(), p.partition())).toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            var ends = consumer.endOffsets(partitions);
            while (partitions.stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
                for (var r : consumer.poll(Duration.ofMillis(100))) {
                    var headers = new StringJoiner(",");
                    for (var h : r.headers()) {
                        headers.add(h.key() + "=" + (h.value() == null ? "NULL" : new String(h.value(), StandardCharsets.UTF_8)));
                    }
                    out.print(r.partition() + " " + r.offset() + " " + r.timestamp() + " "
                        + r.serializedKeySize() + " " + r.serializedValueSize() + "\n" + headers + "\n");
                    if (r.key() != null) out.write(r.key());
                    if (r.value() != null) out.write(r.value());
                }
            }
        }
    }
}
