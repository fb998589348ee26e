// Package e2e holds the tests that run the built kfeed against real Apache
// Kafka, and judge it by what other clients find there. They use none of the
// producer's own code, and need java, mvn and kcat:
//
//	go test -tags kafka ./internal/dev/e2e
//
// Tests run in parallel on one shared broker, each with topics of its own. One
// that harms brokers, or needs other settings, starts a cluster for its subtests.
package e2e
