//go:build kafka

package e2e

import (
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"kfeed/internal/dev/kafkatest"
)

// copyBetweenRegistries has a fake as the source's registry, so that it can choose
// IDs which the real one has not given.
func copyBetweenRegistries(t *testing.T, registry *kafkatest.Registry) {
	const firstID = 9000
	old := srfake.New()
	t.Cleanup(old.Close)
	old.SeedSchema("other", 1, firstID, sr.Schema{Schema: `"boolean"`})
	for name, c := range map[string]struct {
		input, keyReader, valueReader, want string
		key, formats                        []string
	}{
		"Avro": {
			input:     `{"id":9007199254740993,"region":"EU","amount":"12.34","at":"2024-01-02T02:04:05.678901Z","due":"2024-02-29","note":"é, 😀"}`,
			key:       []string{"--key-field", "id", "--key-field", "region"},
			formats:   []string{"--key-format", "avro", "--key-schema", schemas + "payment_key.avsc", "--value-format", "avro", "--value-schema", schemas + "payment.avsc"},
			keyReader: "avro", valueReader: "avro", want: payments[0],
		},
		"Protobuf": {
			input:     `{"id":9007199254740993,"state":"PAID","at":"2024-01-02T03:04:05.5Z","lines":[{"sku":"é","price":{"cents":-150}}]}`,
			key:       []string{"-k", "k"},
			formats:   []string{"--value-format", "protobuf", "--value-schema", orderProto, "--value-message", "shop.Order"},
			keyReader: "string", valueReader: "protobuf:" + orderProto + ":Order",
			want: `'k' => <id: 9007199254740993 state: PAID at { seconds: 1704164645 nanos: 500000000 } lines { sku: "é" price { cents: -150 } }>`,
		},
		"JSON Schema": {
			input:     `{"id":9007199254740993,"name":"é","score":0.5}`,
			key:       []string{"--key-field", "id"},
			formats:   []string{"--key-format", "json-schema", "--key-schema", schemas + "user_key.json", "--value-format", "json-schema", "--value-schema", schemas + "user.json"},
			keyReader: "json-schema", valueReader: "json-schema", want: "{id: 9007199254740993} => {id: 9007199254740993, name: 'é', score: 0.5}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			from, to := newTopic(t, 1, nil), schemaTopic{newTopic(t, 1, nil), registry}
			from.load(t, c.input, slices.Concat(c.key, c.formats, []string{"--registry", old.URL()})...)
			source := []string{"--from-topic", from.name, "--from-brokers", from.cluster.Bootstrap()}
			to.produce(t, "", source...).wantFailure(t, 2, "may mean another schema")
			to.load(t, "", slices.Concat(source, c.formats, []string{"--from-registry", old.URL()})...)
			to.wantDeserialized(t, c.keyReader, c.valueReader, c.want)
			if before, after := from.readWithKcat(t)[place{}].Value.Bytes, to.readWithKcat(t)[place{}].Value.Bytes; before[:5] == after[:5] || before[5:] != after[5:] {
				t.Errorf("% x became % x, want only the ID to differ", before, after)
			}
		})
	}
}
