package cmd

import (
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
)

// A scriptRegistry is the fake registry of one script.
type scriptRegistry struct {
	*srfake.Registry
	mu       sync.Mutex
	requests []string
}

// scriptRegistries holds a *scriptRegistry for each *testscript.TestScript.
var scriptRegistries sync.Map

// registryCommand runs a fake schema registry:
//
//	registry start [-auth HEADER] [-path PATH] [-tls]    sets KFEED_REGISTRY; -tls writes ca.pem
//	registry seed SUBJECT VERSION ID TYPE FILE [NAME=SUBJECT@VERSION...]
//	registry answer 'METHOD PATH' STATUS BODY            overrides the answer to a request
//	registry recover                                     undoes every answer
//	registry requests                                    prints those since the last time
//	registry references SUBJECT VERSION                  prints them as seed takes them
func registryCommand(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "start" {
		startRegistry(ts, args[1:])
		return
	}
	stored, _ := scriptRegistries.Load(ts)
	r := stored.(*scriptRegistry)
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		ts.Check(err)
		return n
	}
	switch args[0] {
	case "seed":
		schema := sr.Schema{Schema: ts.ReadFile(args[5])}
		ts.Check(schema.Type.UnmarshalText([]byte(args[4])))
		for _, reference := range args[6:] {
			name, target, _ := strings.Cut(reference, "=")
			subject, version, _ := strings.Cut(target, "@")
			schema.References = append(schema.References, sr.SchemaReference{Name: name, Subject: subject, Version: number(version)})
		}
		r.SeedSchema(args[1], number(args[2]), number(args[3]), schema)
	case "answer":
		status := number(args[2])
		r.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
			if request.Method+" "+request.URL.Path != args[1] {
				return false
			}
			w.WriteHeader(status)
			_, _ = io.WriteString(w, args[3])
			return true
		})
	case "recover":
		r.ClearInterceptors()
	case "requests":
		r.mu.Lock()
		defer r.mu.Unlock()
		fmt.Fprint(ts.Stdout(), strings.Join(r.requests, ""))
		r.requests = nil
	case "references":
		found, _ := r.GetSchema(args[1], number(args[2]))
		for _, reference := range found.References {
			fmt.Fprintf(ts.Stdout(), "%s=%s@%d\n", reference.Name, reference.Subject, reference.Version)
		}
	default:
		ts.Fatalf("no such registry command: %s", args[0])
	}
}

func startRegistry(ts *testscript.TestScript, args []string) {
	flags := flag.NewFlagSet("registry start", flag.ContinueOnError)
	auth, path, useTLS := flags.String("auth", "", ""), flags.String("path", "", ""), flags.Bool("tls", false, "")
	ts.Check(flags.Parse(args))
	r := &scriptRegistry{Registry: srfake.NewRegistry(srfake.WithAuth(*auth))}
	server := httptest.NewUnstartedServer(http.StripPrefix(*path, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, request.Method+" "+request.URL.Path+"\n")
		r.mu.Unlock()
		r.Handler().ServeHTTP(w, request)
	})))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if *useTLS {
		server.StartTLS()
		ts.Check(os.WriteFile(ts.MkAbs("ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	} else {
		server.Start()
	}
	scriptRegistries.Store(ts, r)
	ts.Defer(func() {
		server.Close()
		scriptRegistries.Delete(ts)
	})
	ts.Setenv("KFEED_REGISTRY", server.URL+*path)
	ts.Setenv("REGISTRY_HOST", server.Listener.Addr().String())
}
