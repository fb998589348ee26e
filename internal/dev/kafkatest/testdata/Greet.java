import org.apache.kafka.common.TopicPartition;

/** Prints its argument, its input and a value of one of Kafka's classes. */
public class Greet {
    public static void main(String[] args) throws Exception {
        System.out.print(args[0] + " " + new String(System.in.readAllBytes()) + " " + new TopicPartition("t", 3));
    }
}
