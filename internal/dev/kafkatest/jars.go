// Package kafkatest runs real Apache Kafka for tests and benchmarks, from
// Maven's artifacts and without containers. It needs java and mvn on the PATH,
// and python3 for Confluent's client. It runs a real schema registry too.
//
// Every listener is on loopback and a free port. On Linux every process dies
// with the program that started it, however that ends. What cannot start is an
// error, never a skipped test. The package shares no code with the producer, so
// it can be a witness against it.
package kafkatest

import (
	"fmt"
	"os"
	"path/filepath"
)

// A Version is a release of Apache Kafka.
type Version string

// The releases that the tests cover.
const (
	Latest  Version = "4.4.0"
	Kafka39 Version = "3.9.1"
	Kafka28 Version = "2.8.2"
)

func (v Version) needsZooKeeper() bool { return v == Kafka28 }

// Without an SLF4J binding the broker logs nothing. Older releases bring
// bindings for log4j, which would win and then stay silent for want of settings.
const pomFormat = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>kfeed</groupId><artifactId>kafkatest</artifactId><version>0</version>
  <properties><excludeArtifactIds>slf4j-log4j12,slf4j-reload4j</excludeArtifactIds></properties>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>%[1]s</version></dependency>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-tools</artifactId><version>%[1]s</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
`

func (v Version) classPath() (string, error) {
	jars, err := cached(string(v), func(dir string) error {
		project := filepath.Dir(dir)
		if err := os.WriteFile(filepath.Join(project, "pom.xml"), fmt.Appendf(nil, pomFormat, v), 0o644); err != nil {
			return err
		}
		return runIn(project, "mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies", "-DoutputDirectory="+dir)
	})
	if err != nil {
		return "", fmt.Errorf("fetching Kafka %s with Maven: %w", v, err)
	}
	return filepath.Join(jars, "*"), nil
}
