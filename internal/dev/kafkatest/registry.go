package kafkatest

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	apicurioVersion = "2.3.1.Final"
	apicurio        = "apicurio-registry-app-" + apicurioVersion
)

// A Registry is Apicurio Registry, in memory, behind Confluent's API. Like
// Confluent's, it asks new versions to be backward compatible.
type Registry struct {
	URL string

	node node
}

// StartRegistry returns once the registry answers.
func StartRegistry() (*Registry, error) {
	home, err := cached(apicurio, fetchApicurio)
	if err != nil {
		return nil, fmt.Errorf("fetching Apicurio Registry with Maven: %w", err)
	}
	addresses, err := FreeAddresses(1)
	if err != nil {
		return nil, err
	}
	r := &Registry{URL: "http://" + addresses[0] + "/apis/ccompat/v6"}
	if r.node.dir, err = os.MkdirTemp("", "kfeed-registry-"); err != nil {
		return nil, err
	}
	if err = r.launch(filepath.Join(home, apicurio+"-runner.jar"), addresses[0]); err == nil {
		err = r.configure()
	}
	if err != nil {
		defer r.Close()
		return nil, fmt.Errorf("starting the registry: %w\nits log ends:\n%s", err, r.node.logTail())
	}
	return r, nil
}

func fetchApicurio(dir string) error {
	scratch := filepath.Dir(dir)
	artifact := "io.apicurio:apicurio-registry-app:" + apicurioVersion + ":tar.gz:all"
	if err := runIn(scratch, "mvn", "--batch-mode", "--quiet", "dependency:copy", "-Dartifact="+artifact, "-DoutputDirectory="+dir); err != nil {
		return err
	}
	archive := filepath.Join(dir, apicurio+"-all.tar.gz")
	if err := runIn(dir, "tar", "xzf", archive); err != nil {
		return err
	}
	return os.Remove(archive)
}

func (r *Registry) launch(jar, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	flags := []string{"-Xmx512m", "-Dfile.encoding=UTF-8", "-Dquarkus.http.host=" + host, "-Dquarkus.http.port=" + port, "-jar", jar}
	r.node.process, err = r.node.run(exec.Command("java", slices.Concat(quickJVM, flags)...))
	return err
}

// configure is also the wait for the registry to be ready.
func (r *Registry) configure() error {
	deadline := time.After(patience)
	for {
		_, err := r.Request(http.MethodPut, "/config", `{"compatibility":"BACKWARD"}`)
		if err == nil {
			return nil
		}
		select {
		case <-r.node.process.exited:
			return fmt.Errorf("it has exited: %w", err)
		case <-deadline:
			return fmt.Errorf("gave up after %v: %w", patience, err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Request returns the body of an answer, which must be a success.
func (r *Registry) Request(method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, r.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/vnd.schemaregistry.v1+json")
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %.300s", method, path, response.Status, answer)
	}
	return answer, err
}

// Close kills the registry, and its schemas go with it.
func (r *Registry) Close() {
	if r.node.process != nil {
		r.node.process.kill()
	}
	_ = os.RemoveAll(r.node.dir) // it holds only a log
}
