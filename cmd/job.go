package cmd

import (
	"os"
	"os/signal"
	"syscall"

	"kfeed/internal/config"
	"kfeed/internal/pipeline"
	"kfeed/internal/sandbox"
)

// stopSignals keeps signals from ending the process, so that a job can flush and
// clean up. A closed stdout becomes a failed write.
func stopSignals(more ...os.Signal) <-chan os.Signal {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, append(more, syscall.SIGINT, syscall.SIGTERM)...)
	signal.Ignore(syscall.SIGPIPE)
	return signals
}

// aimAtSandbox starts the throwaway servers that the job needs, and puts them in its settings.
func (a *app) aimAtSandbox(job *pipeline.Job) (stop func(), _ error) {
	stopRegistry := func() {}
	if job.Schemas.NeedsRegistry() {
		registry, err := sandbox.StartRegistry(0)
		if err != nil {
			return nil, err
		}
		stopRegistry = func() { registry.Close() }
		job.Config.Registry = config.RegistrySettings{URLs: []string{registry.URL}}
		a.console.Notef("sandbox: using a throwaway registry, which starts empty")
	}
	if job.Offline {
		return stopRegistry, nil
	}
	box, err := sandbox.Start(sandbox.Options{Partitions: job.Create.Partitions, Discard: true})
	if err != nil {
		stopRegistry()
		return nil, err
	}
	job.Config.Brokers = box.Addrs()
	return func() { box.Close(); stopRegistry() }, nil
}
