# Every section, and every way to write a value.
default-cluster: dev
default-profile: careful
clusters:
  dev: {bootstrap.servers: "${env:BROKER}"}
  Prod.EU:
    bootstrap.servers: ["${env:BROKER}", kafka-2.invalid:9093]
    client.id: 0123
    security.protocol: SASL_PLAINTEXT
    SASL.Mechanism: SCRAM-SHA-512
    sasl.username: yes
    sasl.password.file: ../password.txt
    schema.registry.url: ${env:REGISTRY}
    schema.registry.username: '#loader'
    schema.registry.password: ${file:../secrets.properties:registry}
    broker.map: kafka-2.invalid:9093=127.0.0.1:19093
    request.timeout.ms: 20s
  librdkafka:
    metadata.broker.list: ${env:BROKER}
    sasl.mechanisms: PLAIN
    sasl.username: 1.10
    sasl.password.file: ~/password.txt
    enable.ssl.certificate.verification: false
    message.timeout.ms: 90000
profiles:
  careful: {extends: safe, linger.ms: 1.5}
  nightly:
    extends: high-throughput
    compression.type: zstd
    batch.size: 64KiB
  nightly.small:
    extends: nightly
    buffer.memory: 8MB
    partitioner: crc32
  bare:
    acks: 1
    enable.idempotence: false
