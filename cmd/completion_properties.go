package cmd

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kfeed/internal/config"
)

var booleans = []string{"true", "false"}

// quietProperties are the settings that Config.Values lists only when they are
// given. A test holds them against the reference page.
const quietProperties = `
	compression.gzip.level compression.lz4.level compression.zstd.level broker.map properties config cluster
	schema.registry.url schema.registry.username schema.registry.password schema.registry.ssl.ca.location
	basic.auth.user.info bearer.auth.token use.schema.id
	ssl.ca.location ssl.ca.pem ssl.truststore.password ssl.certificate.location ssl.certificate.pem
	ssl.key.location ssl.key.pem ssl.keystore.password ssl.key.password ssl.enabled.protocols
	sasl.username sasl.password sasl.password.file sasl.jaas.config
	sasl.login.callback.handler.class sasl.client.callback.handler.class
	sasl.oauthbearer.token.endpoint.url sasl.oauthbearer.token.file sasl.oauthbearer.client.id
	sasl.oauthbearer.client.secret sasl.oauthbearer.scope sasl.oauthbearer.extensions
	sasl.kerberos.service.name sasl.kerberos.principal sasl.kerberos.keytab sasl.kerberos.ticket.cache
	sasl.aws.profile sasl.aws.region sasl.aws.role.arn sasl.aws.role.session.name`

// propertyChoices has every name that -X takes, with its values if they are few.
func propertyChoices() map[string][]string {
	ofFlag, stores := config.FlagChoices(), []string{"JKS", "PKCS12", "PEM"}
	choices := map[string][]string{}
	for name := range strings.FieldsSeq(quietProperties) {
		choices[name] = nil
	}
	flags := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	config.AddFlags(flags)
	defaults, _ := config.Load(flags, nil) // nothing is given, so nothing is wrong
	for _, value := range defaults.Values() {
		choices[string(value.Name)] = nil
	}
	for name, values := range map[config.Name][]string{
		config.Acks: ofFlag["acks"], config.Compression: ofFlag["compression"], config.Partitioner: ofFlag["partitioner"],
		config.KeyFormat: ofFlag["key-format"], config.ValueFormat: ofFlag["value-format"],
		config.KeyStrategy: ofFlag["key-subject-strategy"], config.ValueStrategy: ofFlag["subject-strategy"],
		config.Mechanism: ofFlag["sasl"], config.Report: ofFlag["report"], config.Profile: ofFlag["profile"],

		config.Idempotence: booleans, config.AdaptivePartitioning: booleans, config.AutoRegister: booleans, config.UseLatest: booleans,
		"partitioner.ignore.keys": booleans, "tls": booleans, "tls.insecure": booleans, "sasl.delegation.token": booleans,

		"ssl.truststore.type": stores, "ssl.keystore.type": stores,

		config.SecurityProtocol:                 {"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"},
		"ssl.protocol":                          {"TLS", "TLSv1.2", "TLSv1.3"},
		"ssl.endpoint.identification.algorithm": {"https", "none"},
		"basic.auth.credentials.source":         {"USER_INFO", "URL"},
	} {
		choices[string(name)] = values
	}
	return choices
}

// completeProperty offers names up to their equals sign, and then values.
func completeProperty(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	choices := propertyChoices()
	var offers []string
	if name, _, ok := strings.Cut(typed, "="); ok {
		for _, value := range choices[name] {
			offers = append(offers, name+"="+value)
		}
		return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp
	}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		offers = append(offers, name+"=")
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
