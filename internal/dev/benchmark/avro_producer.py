"""Send JSON Lines as Avro with Confluent's client: BROKERS TOPIC REGISTRY SCHEMA-FILE."""

import json
import sys
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

brokers, topic, registry, schema = sys.argv[1:]
serialize = AvroSerializer(SchemaRegistryClient({"url": registry}), Path(schema).read_text())
context = SerializationContext(topic, MessageField.VALUE)
producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "partitioner": "murmur2_random"})

for line in sys.stdin:
    order = json.loads(line)
    value = serialize(order, context)
    while True:
        try:
            producer.produce(topic, value, order["user"])
            break
        except BufferError:
            producer.poll(0.1)
sys.exit(producer.flush())
