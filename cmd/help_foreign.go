package cmd

const (
	usePropertiesFile = "use -F FILE, which reads the same properties"
	useProperty       = "use -X NAME=VALUE"
	useReaderFlags    = "use -K SEP for parse.key and key.separator, --null-marker for null.marker, " +
		"--registry and --value-schema for schemas, and -X NAME=VALUE for the producer's properties"
	usePassword  = "set KFEED_PASSWORD or give --password-file, as other users can see a command line"
	onlyProduces = "kfeed only produces; read a topic with a consumer, such as kcat -C"
)

// foreignFlags say what to do in place of the flags of other producers.
var foreignFlags = map[string]string{
	// kcat
	"-P": "leave it out: 'kfeed produce TOPIC [FILE...]' is kcat -P",
	"-l": "leave it out: each line of a FILE is a record; --format whole sends a file as one",
	"-C": onlyProduces,
	"-G": onlyProduces,
	"-L": "'kfeed doctor [TOPIC]' shows the brokers and the topic",
	"-E": "leave it out: kfeed retries what may pass; --on-error continue carries on past rejected records",
	"-T": "use tee to see the input; stdout has a receipt for each record",
	"-m": "use --connect-timeout, or --transaction-timeout",
	"-d": "use -v",
	"-J": "use --format envelope to read what kcat -J wrote, or --report jsonl for receipts as JSON",
	"-V": "run 'kfeed --version'",

	// kafka-console-producer
	"--broker-list":                "use -b, or --bootstrap-server",
	"--producer.config":            usePropertiesFile,
	"--command-config":             usePropertiesFile,
	"--producer-property":          useProperty,
	"--command-property":           useProperty,
	"--property":                   useReaderFlags,
	"--reader-property":            useReaderFlags,
	"--reader-config":              useReaderFlags,
	"--line-reader":                "use --format",
	"--request-required-acks":      "use --acks",
	"--compression-codec":          "use -z CODEC",
	"--timeout":                    "use --linger for the console producer's --timeout, or else --delivery-timeout",
	"--request-timeout-ms":         "use --request-timeout",
	"--message-send-max-retries":   "use --retries",
	"--retry-backoff-ms":           "use --retry-backoff",
	"--max-partition-memory-bytes": "use --batch-size",
	"--max-memory-bytes":           "use --buffer-memory",
	"--max-block-ms":               "use --max-block",
	"--metadata-expiry-ms":         "use -X metadata.max.age.ms=N",
	"--socket-buffer-size":         "use -X send.buffer.bytes=N",

	// rpk and the Confluent CLI
	"-f":                          "use --format for the input, and --report-format for receipts",
	"-o":                          "use --report-format",
	"--output-format":             "use --report-format",
	"--allow-auto-topic-creation": "use --create-topic",
	"--max-message-bytes":         "use --max-request-size",
	"--schema":                    "use --value-schema",
	"--schema-id":                 "use --value-schema-id",
	"--schema-key-id":             "use --key-schema-id",
	"--schema-registry-endpoint":  "use --registry",
	"--parse-key":                 "use -K SEP",
	"--config-file":               usePropertiesFile,
	"--password":                  usePassword,
	"--api-secret":                usePassword,
}

// foreignCommands are what other tools call ours.
var foreignCommands = map[string]string{
	"send": "produce", "publish": "produce", "write": "produce",
	"check": "doctor", "ping": "doctor", "benchmark": "bench", "config": "validate",
}
