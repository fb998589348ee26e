package config

import (
	"time"

	"kfeed/internal/credentials"
	"kfeed/internal/partition"
	"kfeed/internal/produce"
	"kfeed/internal/produce/wire"
	"kfeed/internal/report"
	"kfeed/internal/serde"
)

// Settings are the values in effect, once every layer and rule has had its
// say. Sizes are bytes.
type Settings struct {
	Brokers  []string // each one host:port
	ClientID string
	// BrokerMap leads from an advertised host:port, or host, to the one to dial.
	BrokerMap map[string]string
	Security  credentials.Options

	Acks        produce.Acks
	Idempotence bool
	Retries     int
	MaxInFlight int

	// 1 <= BatchSize <= BatchMaxSize <= min(MaxRequestSize, BufferMemory).
	BatchSize      int // where a batch becomes ready
	BatchMaxSize   int // how far it may grow
	MaxRequestSize int
	BufferMemory   int
	Linger         time.Duration
	// MaxBlock is how long a record may wait for room in a full buffer. Unless
	// it is set, a full buffer only pauses reading.
	MaxBlock Optional[time.Duration]

	RequestTimeout  time.Duration
	DeliveryTimeout time.Duration // 0 is no limit
	RetryBackoff    time.Duration
	RetryBackoffMax time.Duration // never below RetryBackoff

	TransactionalID    string // empty if none was given
	TransactionTimeout time.Duration

	Compression wire.Codec
	// CompressionLevel holds the chosen codec's level on Java's scale, which is
	// the codec's default unless Set.
	CompressionLevel Optional[int]

	KeyFormat, ValueFormat serde.Format
	Registry               RegistrySettings

	Partitioner          partition.Strategy
	AdaptivePartitioning bool

	MetadataMaxAge         time.Duration
	SendBuffer             int           // 0 is the system's default
	ReceiveBuffer          int           // 0 is the system's default
	ConnectionMaxIdle      time.Duration // 0 is no limit
	ConnectionSetupTimeout time.Duration

	ConnectTimeout time.Duration
	CloseTimeout   time.Duration
	Report         report.Style
	Profile        string // empty if none was named
	Cluster        string // empty if none of the config file is used

	configPath, propertiesFile credentials.File

	// The rules fold these into CompressionLevel and Partitioner.
	gzipLevel, lz4Level, zstdLevel int
	ignoreKeys                     bool

	// The rules fold these into Security.
	protocol     protocol
	listener     protocol // what the scheme before a broker's address asks for
	login        login
	loginDir     string
	awsHandler   bool
	passwordFile credentials.File
}

// An Optional is a value whose absence means something.
type Optional[T any] struct {
	Value T
	Set   bool
}

// A Name is a setting's property name: the Java producer's, where it has one.
type Name string

// The settings.
const (
	Brokers                Name = "bootstrap.servers"
	ClientID               Name = "client.id"
	Acks                   Name = "acks"
	Idempotence            Name = "enable.idempotence"
	Retries                Name = "retries"
	MaxInFlight            Name = "max.in.flight.requests.per.connection"
	BatchSize              Name = "batch.size"
	BatchMaxSize           Name = "batch.max.size"
	MaxRequestSize         Name = "max.request.size"
	BufferMemory           Name = "buffer.memory"
	Linger                 Name = "linger.ms"
	MaxBlock               Name = "max.block.ms"
	RequestTimeout         Name = "request.timeout.ms"
	DeliveryTimeout        Name = "delivery.timeout.ms"
	RetryBackoff           Name = "retry.backoff.ms"
	RetryBackoffMax        Name = "retry.backoff.max.ms"
	TransactionalID        Name = "transactional.id"
	TransactionTimeout     Name = "transaction.timeout.ms"
	Compression            Name = "compression.type"
	CompressionLevel       Name = "compression.level"
	KeyFormat              Name = "key.serializer"
	ValueFormat            Name = "value.serializer"
	Partitioner            Name = "partitioner"
	AdaptivePartitioning   Name = "partitioner.adaptive.partitioning.enable"
	MetadataMaxAge         Name = "metadata.max.age.ms"
	SendBuffer             Name = "send.buffer.bytes"
	ReceiveBuffer          Name = "receive.buffer.bytes"
	ConnectionMaxIdle      Name = "connections.max.idle.ms"
	ConnectionSetupTimeout Name = "socket.connection.setup.timeout.ms"
	ConnectTimeout         Name = "connect.timeout.ms"
	CloseTimeout           Name = "close.timeout.ms"
	Report                 Name = "report"
	Profile                Name = "profile"
	Cluster                Name = "cluster"

	configPath     Name = "config"
	propertiesFile Name = "properties"
	gzipLevel      Name = "compression.gzip.level"
	lz4Level       Name = "compression.lz4.level"
	zstdLevel      Name = "compression.zstd.level"
	ignoreKeys     Name = "partitioner.ignore.keys"
)
